// What can befall a run from outside. To add a kind, give it a line in FAULTS.

import { ambush } from './ambush.js';
import type { Dice } from './dice.js';
import type { Ledger } from './ledger.js';
import { rebalance } from './rebalances.js';
import type { World } from './world.js';

export interface Fault {
  /** The share of runs that have it, and how often it can come in one. */
  readonly rate: number;
  readonly most: number;
  /** It comes this soon, while the spouts still have tuples. */
  readonly withinMs?: number;
  /** It needs several workers. */
  readonly needsCables?: boolean;
  /** Tuples and acks can go missing by it. */
  readonly loses?: boolean;
  /** Runs on the host, at a random moment after the start. */
  strike(world: World, dice: Dice, ledger: Ledger): void;
  /** Matches the errors that a run may rightly end with after it. */
  readonly excuses?: RegExp;
}

const BEYOND_REPAIR = /the run ends because (.* not restartable|it was already finishing)/;
const ignoreStopped = (error) => (error.code === 'STOPPED' ? undefined : Promise.reject(error));

export const FAULTS: Record<string, Fault> = {
  stall: {
    rate: 0.4,
    most: 4,
    strike: (world, dice) =>
      dice.pick([world.host, ...world.crew.members.map(({ thread }) => thread)]).occupy(dice.duration(1, 2000)),
  },
  death: {
    rate: 0.4,
    most: 4,
    strike: (world, dice) => dice.pick(world.crew.members).kill(),
    loses: true,
    excuses: BEYOND_REPAIR,
  },
  processDeath: {
    rate: 0.2,
    most: 2,
    needsCables: true,
    strike: ({ crew }, dice) => crew.killProcessOf(dice.pick([...crew.members.keys()])),
    loses: true,
    excuses: BEYOND_REPAIR,
  },
  linkStall: {
    rate: 0.5,
    most: 4,
    needsCables: true,
    strike: ({ crew }, dice) => dice.pick(crew.cables).stall(dice.duration(1, 2000)),
  },
  linkBreak: {
    rate: 0.6,
    most: 5,
    needsCables: true,
    strike: ({ crew }, dice) => crew.break(dice.pick(crew.cables), dice.duration(1, 2000)),
    loses: true,
    excuses: /The link between workers .* the run ends because it was already finishing/s,
  },
  pause: {
    rate: 0.15,
    most: 2,
    strike({ coordinator, host }, dice) {
      coordinator.setActive(false).catch(ignoreStopped);
      host.after(dice.duration(1, 300), () => coordinator.setActive(true).catch(ignoreStopped));
    },
  },
  rebalance: { rate: 0.6, most: 5, strike: (_, dice, ledger) => rebalance(ledger, dice) },
  ambush: { rate: 0.4, most: 1, withinMs: 20, strike: (_, dice, ledger) => ambush(ledger, dice) },
  stop: { rate: 0.15, most: 2, strike: ({ coordinator }) => coordinator.stop(Infinity) },
  hastyStop: {
    rate: 0.05,
    most: 1,
    strike: ({ coordinator }, dice) => coordinator.stop(dice.between(0, 100)),
    excuses: /did not stop within/,
  },
};

/** Returns the faults of one run, each with its time after the start. */
export function planFaults(dice: Dice): { name: string; afterMs: number }[] {
  const horizonMs = dice.pick([10, 100, 1000]);
  return Object.entries(FAULTS).flatMap(([name, { rate, most, withinMs = horizonMs }]) =>
    dice.chance(rate) ? dice.several(1, most, () => ({ name, afterMs: dice.duration(1, withinMs) })) : [],
  );
}
