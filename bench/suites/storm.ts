import { STORM_VERSION } from '../../interop/storm/cluster.js';
import { type Case, type Figure, OURS, type Subject } from '../harness/case.js';
import { type Engine, storm as stormWith, waterspout } from '../storm/engines.js';
import { FIXED_RATE_MS, withRun } from '../storm/run.js';
import { narrowed, onEveryThread, SHAPES, type Shape } from '../storm/shapes.js';
import { readWinners } from '../storm/tuning.js';
import { Workload } from '../storm/workload.js';

const TUNED = 'storm-tuned';
const DEFAULT = 'storm-default';
const UNFUSED = 'waterspout-unfused';

/** Against whichever Storm does better. */
const cost = (unit: string, atMost?: number): Figure => ({
  unit,
  comparisons: atMost === undefined ? [] : [{ over: [TUNED, DEFAULT], atMost }],
});

const FIGURES: Case['figures'] = {
  rate: {
    unit: 'tuples/s',
    comparisons: [OURS, UNFUSED].map((subject) => ({ subject, over: [TUNED, DEFAULT], atLeast: 3 })),
  },
  'fixed rate': { unit: 'tuples/s' },
  p50: cost('ms'),
  p99: cost('ms', 0.5),
  'p99.9': cost('ms'),
  CPU: cost('% of a core', 0.5),
  memory: cost('MB', 0.25),
  'first tuple': cost('ms'),
};

function caseOf(shape: Shape): Case {
  const winner = () => readWinners()[shape.name];
  const sweptRate = () => Math.max(...Object.values(winner().tried));
  /** From the first run of storm-tuned, which goes first. If that subject is left out, the sweep's figure serves. */
  let stormsPeak: number | undefined;

  function measure(name: string, engine: Engine, itsShape: Shape): ReturnType<Subject> {
    return withRun(engine, itsShape, async (run) => {
      if (name === UNFUSED) run.assertUnfused();
      const rate = await run.peakRate();
      stormsPeak ??= name === TUNED ? rate : sweptRate();
      const fixed = await run.atFixedRate(stormsPeak / 2);
      return {
        rate: Math.max(rate, fixed.rate),
        'fixed rate': fixed.rate,
        p50: fixed.latencyMs(0.5),
        p99: fixed.latencyMs(0.99),
        'p99.9': fixed.latencyMs(0.999),
        CPU: fixed.cores * 100,
        memory: fixed.residentBytes / 1e6,
        'first tuple': await run.firstTupleMs(),
      };
    });
  }

  return {
    name: shape.name,
    runs: 1,
    prepare: () =>
      `Storm ${STORM_VERSION}, which wants a core for each executor. ${new Workload(shape).describe()} ` +
      `Ours has a task of each bolt on every thread, and ${UNFUSED} as few as Storm's best. ` +
      `Latency (to the ${shape.acked ? 'ack' : 'last bolt'}) and CPU are over ${FIXED_RATE_MS} ms at half of ${TUNED}'s rate, ` +
      `which was ${sweptRate().toLocaleString('en')} in the sweep.`,
    subjects: {
      [TUNED]: () => measure(TUNED, stormWith(winner().config), { ...shape, tasks: winner().tasks }),
      [DEFAULT]: () => measure(DEFAULT, stormWith({}), shape),
      [OURS]: () => measure(OURS, waterspout(false), onEveryThread(shape)),
      [UNFUSED]: () => measure(UNFUSED, waterspout(true), narrowed(shape)),
    },
    figures: FIGURES,
  };
}

export const storm: Case[] = SHAPES.map(caseOf);
