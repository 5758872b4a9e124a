// A scenario is plain data: a topology, how its components behave, and the options of its run.

import type { Dice } from './dice.js';

export const STREAMS = ['default', 'side', 'direct'];
const GROUPINGS = ['shuffle', 'localOrShuffle', 'fields', 'fields', 'partialKey', 'all', 'global', 'none', 'custom'];

export function createScenario(dice: Dice) {
  const mood = {
    /** Fast spouts with large tuples, so that every window and ring fills. */
    floods: dice.chance(0.15),
    failRate: dice.pick([0, 0, 0.02, 0.2]),
    timeoutMs: dice.pick([Infinity, Infinity, Infinity, 20, 200, 5000]),
    restartable: dice.chance(0.9),
  };
  const spouts = dice.several(1, 2, (index) => createSpout(dice, `spout${index}`, mood));
  const mayHoardInputs = spouts.every((spout) => spout.definition.maxSpoutPending === 'auto');
  const bolts = dice.several(1, 5, (index) => createBolt(dice, `bolt${index}`, mood, mayHoardInputs));
  wire(dice, spouts, bolts);
  return {
    options: {
      ...(dice.chance(0.4)
        ? { workers: dice.pick([2, 2, 3]), threads: dice.pick([1, 1, 2]) }
        : { threads: dice.pick([0, 2, 2, 3, 4]) }),
      cores: dice.pick([1, 8]),
      // A flood through the smallest rings costs as much as twenty other seeds.
      ringBytes: dice.pick(mood.floods && dice.chance(0.9) ? [65_536, 131_072] : [4096, 4096, 16_384, 131_072]),
      messageTimeoutMs: mood.timeoutMs,
    },
    padBytes: mood.floods ? [100_000] : dice.pick([[0], [0, 10, 300], [0, 0, 0, 2040, 4100, 20_000]]),
    keys: dice.pick([1, 3, 50]),
    failRate: mood.failRate,
    spouts,
    bolts,
  };
}

export type Scenario = ReturnType<typeof createScenario>;

function commonDefinition(dice: Dice, mood) {
  return { parallelism: dice.pick([1, 1, 2, 3, 'auto']), isolated: dice.chance(0.05), restartable: mood.restartable };
}

function createSpout(dice: Dice, id: string, mood) {
  return {
    id,
    definition: {
      ...commonDefinition(dice, mood),
      maxSpoutPending: dice.pick(mood.floods ? ['auto', 1000] : ['auto', 'auto', 'auto', 1, 5, 1000]),
      retry: dice.chance(0.4) ? { attempts: dice.between(1, 3), backoffMs: dice.pick([0, 5, 100]) } : undefined,
    },
    style: dice.pick(['pulled', 'pulled', 'awaited', 'pushed']),
    tuples: mood.floods ? 60 : dice.between(1, 40),
    pauseRate: mood.floods ? 0 : dice.pick([0, 0.1, 0.5]),
    trackedRate: dice.pick([1, 1, 1, 0.7, 0]),
    hasDeadLetters: dice.chance(0.25),
    handsOver: dice.chance(0.5),
    emitsOnFail: dice.chance(0.3),
  };
}

function createBolt(dice: Dice, id: string, mood, mayHoardInputs: boolean) {
  const usesState = dice.chance(0.12);
  const longHolds = ['tick', mayHoardInputs ? 'finish' : 'tick'];
  const holdsUntil = dice.pick(usesState && dice.chance(0.6) ? longHolds : [null, null, null, 'timer', ...longHolds]);
  const ticks = holdsUntil === 'tick' || dice.chance(0.15);
  return {
    id,
    usesState,
    holdsInState: usesState && dice.chance(0.8),
    definition: {
      ...commonDefinition(dice, mood),
      ...(usesState && { restartable: false }),
      tickMs: ticks ? dice.pick([7, 50, 1000]) : undefined,
      concurrency: dice.pick([1, 1, 3, 16]),
      batch: dice.chance(0.25) ? { maxSize: dice.pick([1, 4, 16]), lingerMs: dice.pick([0, 0, 3, 40]) } : undefined,
    },
    inputs: [] as { from: string; stream: string; grouping: string }[],
    tagsInputs: dice.chance(0.3),
    asyncRate: dice.pick([0, 0, 0.5, 1]),
    busyMs: dice.pick([0, 0, 0.05, 2]),
    mostEmits: dice.pick([1, 1, 2, 3]),
    unanchoredRate: dice.pick([0, 0, 0, 0.2]),
    holdsUntil,
    /** What it emits is anchored to several of the inputs that it holds. */
    joins: dice.chance(0.6),
    forgetRate: mood.timeoutMs < Infinity ? dice.pick([0, 0.1]) : 0,
    finishes: holdsUntil === 'finish' || dice.chance(0.4),
  };
}

/** A bolt's first input comes from an earlier component, so a spout leads to it. The others can close cycles. */
function wire(dice: Dice, spouts, bolts): void {
  const components = [...spouts, ...bolts];
  const hasCycles = dice.chance(0.4);
  for (const [index, { inputs, usesState }] of bolts.entries()) {
    const earlier = components.slice(0, spouts.length + index);
    for (let left = dice.pick([1, 1, 2, 3]); left > 0; left--) {
      const { id: from } = dice.pick(hasCycles && inputs.length > 0 ? components : earlier);
      const stream = dice.pick(['default', 'default', ...STREAMS.slice(0, usesState ? 2 : 3)]);
      const grouping = usesState ? 'fields' : stream === 'direct' ? 'direct' : dice.pick(GROUPINGS);
      if (!inputs.some((input) => input.from === from && input.stream === stream))
        inputs.push({ from, stream, grouping });
    }
  }
}
