// What a stop that ran out of time had left to do. All of it is read from the board, since a stuck thread cannot answer.

import { Phase } from '../metrics/board.js';
import type { Run } from '../task/runtime.js';
import type { TaskPlan } from '../topology/plan.js';
import { taskLabel } from '../topology/task-label.js';

const MOST_LISTED = 20;

export function unfinishedWork(run: Run): string[] {
  return describe(run, (task) => {
    const cell = (name: Parameters<Run['board']['ofTask']>[1]) => run.board.ofTask(task.id, name);
    const settled = cell('acked') + cell('failed');
    const isSpout = run.graph.components[task.component].kind === 'spout';
    const open = isSpout ? cell('emitted') - cell('untracked') - settled : cell('executed') - settled;
    return [
      ...busyStates(run, task),
      cell('phase') === Phase.finishing && 'was in finish',
      open > 0 && `had ${open} ${isSpout ? 'tuples pending' : 'inputs unsettled'}`,
      cell('queued') > 0 && `had ${cell('queued')} tuples queued`,
    ];
  });
}

export function unclosedTasks(run: Run): string[] {
  return describe(run, (task) => {
    const phase = run.board.ofTask(task.id, 'phase');
    return [
      phase === Phase.closing && 'was still in close',
      phase < Phase.closing && 'was not closed, since its thread was blocked',
    ];
  });
}

/** Of a run that is paused. */
export function stuckTasks(run: Run): string[] {
  return describe(run, (task) => [
    ...busyStates(run, task),
    run.board.ofTask(task.id, 'phase') === Phase.closing && 'was still in close',
  ]);
}

export function listLeftovers(leftovers: readonly string[]): string {
  const listed = leftovers.slice(0, MOST_LISTED).map((line) => `\n- ${line}`);
  return listed.join('') + (leftovers.length > MOST_LISTED ? `\n- and ${leftovers.length - MOST_LISTED} more` : '');
}

function busyStates({ board }: Run, task: TaskPlan): (string | false)[] {
  return [
    board.ofExecutor(task.executor, 'running') === task.id && 'was in a call that had not returned',
    board.ofTask(task.id, 'phase') === Phase.opening && 'had not opened',
  ];
}

function describe({ graph, plan }: Run, statesOf: (task: TaskPlan) => (string | false)[]): string[] {
  const tasks = plan.components.flatMap((component) => component.tasks);
  return tasks.flatMap((task) => {
    const states = statesOf(task).filter((state) => state !== false);
    return states.length > 0 ? `${taskLabel(graph, task)} ${states.join(', and ')}` : [];
  });
}
