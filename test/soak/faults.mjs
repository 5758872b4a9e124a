// What a soak does to its run. Each round has every fault of DECK once, in a random order.

import { setTimeout as sleep } from 'node:timers/promises';
import { RESIZABLE } from './topology.mjs';

/** It takes as long as the heartbeat's timeout. */
const FREEZE_EVERY_ROUNDS = 8;

const anyWorker = ({ layout }, dice) => dice.between(0, layout.workers - 1);
/** The first workers have the bolt with `state`, and the last never does. */
const mortalWorker = ({ layout }) => layout.workers - 1;

const LOSSES = {
  'thread kill': (soak, dice) => soak.request(`worker ${anyWorker(soak, dice)}`, dice.pick(['exit', 'throw'])),
  'worker kill': (soak) => soak.signal(mortalWorker(soak), 'SIGKILL'),
  // It may pick the connection on which the host leads that worker, which is the end of the worker.
  'link cut': (soak, dice) => soak.request(`worker ${mortalWorker(soak)}`, 'cut', dice.random()),
};

const STALLS = {
  async 'worker stall'(soak, dice) {
    const [worker, durationMs] = [anyWorker(soak, dice), dice.duration(50, 1500)];
    soak.signal(worker, 'SIGSTOP');
    await sleep(durationMs);
    soak.signal(worker, 'SIGCONT');
  },
  'blocked bolt': (soak, dice) => soak.request(`worker ${anyWorker(soak, dice)}`, 'block', dice.duration(50, 1500)),
};

/** The last worker of the old layout and of the new stays free of `state`. */
function changeOf({ layout }, dice, workers = dice.between(2, 3), threads = dice.between(1, 2)) {
  const resized = dice.several(1, 4, () => [dice.pick(RESIZABLE), dice.between(1, 4)]);
  const tally = dice.between(1, Math.min(workers, layout.workers) - 1);
  return { workers, threads, parallelism: { ...Object.fromEntries(resized), tally } };
}

/** One of `faults` lands somewhere in a rebalance. */
const duringRebalance = (faults) => (soak, dice) => {
  const [change, afterMs, strike] = [changeOf(soak, dice), dice.duration(1, 800), dice.pick(Object.values(faults))];
  const [ownDice, before] = [dice.split(), Object.create(soak, { layout: { value: soak.layout } })];
  return Promise.all([soak.rebalance(change), sleep(afterMs).then(() => strike(before, ownDice))]);
};

const HARMLESS = {
  ...STALLS,
  'rebalance of tasks': (soak, dice) => soak.rebalance(changeOf(soak, dice, soak.layout.workers, soak.layout.threads)),
  'rebalance of threads': (soak, dice) =>
    soak.rebalance(changeOf(soak, dice, soak.layout.workers, 3 - soak.layout.threads)),
  'rebalance of workers': (soak, dice) => soak.rebalance(changeOf(soak, dice, 5 - soak.layout.workers)),
  'stall in a rebalance': duringRebalance(STALLS),
};

/** One that `isNoticed` must make the engine warn. In a rebalance, its victim may have been on the way out. */
export const DECK = [
  ...Object.entries(HARMLESS).map(([name, strike]) => ({ name, strike })),
  ...Object.entries(LOSSES).map(([name, strike]) => ({ name, strike, loses: true, isNoticed: true })),
  { name: 'loss in a rebalance', strike: duringRebalance(LOSSES), loses: true },
];

const FREEZE = {
  name: 'worker freeze',
  strike: (soak) => soak.signal(mortalWorker(soak), 'SIGSTOP'),
  loses: true,
  isNoticed: true,
};

export function dealRound(dice, round) {
  const left = [...DECK, ...(round % FREEZE_EVERY_ROUNDS === 0 ? [FREEZE] : [])];
  return Array.from({ length: left.length }, () => left.splice(dice.between(0, left.length - 1), 1)[0]);
}
