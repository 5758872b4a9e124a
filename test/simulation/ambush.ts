// Deaths and broken links that wait for a step of a rebalance. One at a random moment would seldom hit the short steps.

import type { Steps } from '../../src/executor/commands.js';
import { tasksOn } from '../../src/topology/plan.js';
import type { Dice } from './dice.js';
import type { Ledger } from './ledger.js';
import { rebalance } from './rebalances.js';

/** The share of ambushes that wait for each step. Those that few rebalances get to have more. */
const SHARES: Record<keyof Steps | 'survey' | 'prepare', number> = {
  survey: 0.35,
  prepare: 0.3,
  pause: 0.35,
  holds: 0.35,
  tickEarly: 0.6,
  freeze: 0.4,
  inspect: 0.4,
  unseat: 0.5,
  seat: 0.7,
  leave: 0.6,
  enter: 0.6,
  recall: 0.7,
  reseat: 0.7,
  cancel: 0.3,
};
/** An order is given, arrives, and is answered. */
const MOMENTS = 3;
const MOST_REBALANCES = 2;
/** With those that come by themselves, it seldom reaches the restart limit. */
const MOST_DEATHS = 5;

/** What the ledger notes of them. The death of a process counts as one of a thread. */
export const AMBUSHES = Object.keys(SHARES).flatMap((step) => [`death in ${step}`, `linkBreak in ${step}`]);

/** Asks for rebalances across workers, and strikes once in each of some of their steps. */
export async function ambush(ledger: Ledger, dice: Dice): Promise<void> {
  const { world } = ledger;
  const steps = Object.keys(SHARES).filter((step) => dice.chance(SHARES[step]));
  const momentsLeft = new Map(steps.map((step) => [step, dice.between(1, MOMENTS * dice.between(1, 3))]));
  world.onOrder = (step, executor) => {
    if (!momentsLeft.has(step)) return;
    momentsLeft.set(step, momentsLeft.get(step) - 1);
    if (momentsLeft.get(step) === 0) world.clock.soon(() => strike(ledger, dice, step, executor));
  };
  ledger.keepsInputOpen = true;
  for (let left = dice.between(1, MOST_REBALANCES); left > 0; left--)
    await rebalance(ledger, dice, { workers: dice.pick([2, 2, 3]), threads: dice.pick([1, 1, 2]) });
  ledger.keepsInputOpen = false;
}

function strike(ledger: Ledger, dice: Dice, step: string, executor: number): void {
  const { crew } = ledger.world;
  const cables = crew.cables.filter(({ isCut }) => !isCut);
  const victims = victimsOf(ledger, dice);
  const breaks = cables.length > 0 && (victims.length === 0 || dice.chance(0.55));
  if (!breaks && victims.length === 0) return;
  const loss = breaks ? 'linkBreak' : cables.length > 0 && dice.chance(0.4) ? 'processDeath' : 'death';
  ledger.note(loss);
  ledger.note(`${breaks ? loss : 'death'} in ${step}`);
  ledger.mayHaveLost = true;
  const victim = victims.includes(executor) && dice.chance(0.5) ? executor : dice.pick(victims);
  if (breaks) crew.break(dice.pick(cables), dice.pick([0, 0, dice.duration(1, 200)]));
  else if (loss === 'death') crew.members[victim].kill();
  else crew.killProcessOf(victim);
}

/** Mostly those that the run survives, so that it gets to the later steps. */
function victimsOf({ world: { crew, run }, seen }: Ledger, dice: Dice): number[] {
  if ((seen.get('death') ?? 0) + (seen.get('processDeath') ?? 0) >= MOST_DEATHS) return [];
  const isMerciless = dice.chance(0.15);
  const comesBack = (at) => tasksOn(run.plan, at).every(({ component }) => run.graph.components[component].restartable);
  return [...crew.members.keys()].filter(
    (at) => crew.members[at]?.thread.isDead === false && (isMerciless || comesBack(at)),
  );
}
