// The rebalances of a simulation, and what the ledger must know of them.

import { Gate } from '../../src/task/gate.js';
import { isKept, NOWHERE } from '../../src/topology/plan.js';
import type { Dice } from './dice.js';
import type { Ledger } from './ledger.js';

export const choose = (uid: number, tasks: readonly number[]) => tasks.filter((_, index) => (uid >> index) % 4 !== 0);

/** Asks for a random change, which starts from `layout`. In some, one new task fails to open. */
export function rebalance(ledger: Ledger, dice: Dice, layout = {}): Promise<void> {
  const { coordinator } = ledger.world;
  const bolts = coordinator.run.graph.components.filter(({ kind }) => kind === 'bolt');
  // Few bolts have `state`, and they have the most to move.
  bolts.push(...bolts.filter(({ restartable }) => !restartable));
  const change = {
    ...layout,
    ...(dice.chance(0.6) && {
      parallelism: Object.fromEntries(dice.several(1, 2, () => [dice.pick(bolts).id, dice.between(1, 4)])),
    }),
    ...(dice.chance(0.5) && { threads: dice.between(0, 3) }),
    ...(dice.chance(0.3) && { workers: dice.between(0, 3) }),
  };
  if (dice.chance(0.15)) ledger.opensUntilFailure = dice.between(1, 4);
  return coordinator.rebalance(change, Infinity).then(
    () => ledger.note('new epoch'),
    (error) => {
      const isRefusal = error.message.startsWith('The rebalance is refused');
      ledger.check(isRefusal || error.code === 'STOPPED', () => `a rebalance failed: ${error.stack}`);
      if (isRefusal) ledger.note(error.message.includes('A planned') ? 'failed open' : 'refusal');
    },
  );
}

/** Throws if this is the open that is to fail. */
export function mayFailToOpen(ledger: Ledger, { task }): void {
  if (!isKept(ledger.world.run.plan, task.plan) && --ledger.opensUntilFailure === 0)
    throw new Error('A planned failure');
}

export const isPutOff = ({ task }) => (task.gate & Gate.diverted) !== 0;

/** Of a task that is closing. */
export const isRemoved = ({ world }: Ledger, taskId: number) =>
  world.crew.epochs.next?.plan.tasks[taskId - 1].executor === NOWHERE;

/** How many tasks a tuple that is emitted now goes to. */
export function fanOut({ plan }, { edges }, uid: number): number {
  if (edges[0]?.grouping.kind === 'direct') return 1;
  const counts = edges.map(({ grouping: { kind }, to }) => {
    const { tasks } = plan.components[to.index];
    return kind === 'all' ? tasks.length : kind === 'custom' ? choose(uid, tasks).length : 1;
  });
  return counts.reduce((sum, count) => sum + count, 0);
}
