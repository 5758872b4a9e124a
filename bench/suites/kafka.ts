import { join, relative } from 'node:path';
import { KAFKA_VERSION } from '../../interop/kafka/jvm.js';
import { type Case, OURS, type Readings, THREADS } from '../harness/case.js';
import { CACHE } from '../harness/paths.js';
import { plotLag } from '../kafka/lag-plot.js';
import { drainRate, type LagCurve, lagUnderLoad, latency } from '../kafka/measures.js';
import { PARTITIONS, type Side } from '../kafka/rig.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';

const SETTING = `Kafka ${KAFKA_VERSION} shares the cores. ${PARTITIONS} partitions a topic, JSON of 200 bytes, acks=all, idempotent.`;
const BY_HAND = 'hand-written';
const RATES = { rate: { unit: 'records/s' }, 'per CPU second': { unit: 'records' }, CPU: { unit: 'cores' } };

const ours = (params: Side['params'] = {}): Side => ({
  module: 'waterspout',
  params: { threads: THREADS, ...params },
});

function subjectsOf(proxies: Record<string, Side>, measure: (proxy: Side, name: string) => Promise<Readings>) {
  return Object.fromEntries(Object.entries(proxies).map(([name, proxy]) => [name, () => measure(proxy, name)]));
}

function backlog(): Case {
  const timing: Timing = { warmUpMs: 2500, measureMs: 4000 };
  const peer = (module: Side['module']) => ({
    [module]: { module },
    [`${module}, 2 processes`]: { module, processes: 2 },
  });
  const [kafkajs, byHand] = [peer('kafkajs'), peer(BY_HAND)];
  const comparisons = [
    { over: Object.keys(kafkajs), atLeast: 2 },
    { over: Object.keys(byHand), atLeast: 0.9 },
  ];
  return {
    name: 'proxy with a backlog',
    prepare: () => `${SETTING} ${describeTiming(timing)}`,
    subjects: subjectsOf({ [OURS]: ours(), ...kafkajs, ...byHand }, (proxy) => drainRate(proxy, timing)),
    figures: { ...RATES, rate: { ...RATES.rate, comparisons } },
  };
}

function heavyParsing(): Case {
  // Code gets hot slowly at this rate, and two busy threads leave the compiler no core of its own.
  const timing: Timing = { warmUpMs: 8000, measureMs: 4000 };
  const rounds = 50;
  const on = (threads: number) => () => drainRate(ours({ threads, rounds }), timing);
  const oneThread = 'waterspout, one thread';
  return {
    name: 'heavy parsing',
    prepare: () =>
      `Each record is parsed ${rounds} more times. The spout has its own thread. ${describeTiming(timing)}`,
    subjects: { [OURS]: on(THREADS), [oneThread]: on(1) },
    figures: { ...RATES, rate: { ...RATES.rate, comparisons: [{ over: [oneThread], atLeast: 1.5 }] } },
  };
}

function trickle(): Case {
  const timing: Timing = { warmUpMs: 3000, measureMs: 8000 };
  const proxies: Record<string, Side> = { [OURS]: ours(), [BY_HAND]: { module: BY_HAND } };
  return {
    name: 'ten records a second',
    prepare: () => `From Java's send to Java's read. ${describeTiming(timing)}`,
    subjects: subjectsOf(proxies, (proxy) => latency(proxy, 10, timing)),
    figures: { median: { unit: 'ms', comparisons: [{ minus: BY_HAND, atMost: 2 }] }, p90: { unit: 'ms' } },
  };
}

function fallingBehind(): Case {
  const [perSecond, seconds] = [40_000, 8];
  const title = `Lag at ${perSecond.toLocaleString('en')} records a second`;
  const path = join(CACHE, 'kafka-lag.svg');
  const proxies = {
    [OURS]: ours(),
    'one record per hand-off': ours({ handsOff: true }),
    // The batch cannot fill, as more than that is never in flight.
    'a large batch, a long linger': ours({ batch: { maxSize: 10_000, lingerMs: 250 }, maxSpoutPending: 5000 }),
  };
  const curves = new Map<string, LagCurve>();
  return {
    name: 'falling behind',
    runs: 1,
    prepare: () => `${title}, for ${seconds} s. The plot goes to ${relative('.', path)}.`,
    subjects: subjectsOf(proxies, async (proxy, name) => {
      const { curve, cores } = await lagUnderLoad(proxy, perSecond, seconds);
      await plotLag(path, title, curves.set(name, curve));
      return { 'last lag': curve[curve.length - 1][1], CPU: cores };
    }),
    figures: { 'last lag': { unit: 'records' }, CPU: { unit: 'cores' } },
  };
}

export const kafka: Case[] = [backlog(), heavyParsing(), trickle(), fallingBehind()];
