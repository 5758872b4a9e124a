// The cases. Their shapes are those of Storm's own storm-perf.

import { THREADS } from '../harness/case.js';
import type { BoltName, ChainParams } from '../subjects/storm/topology.js';

export interface Shape extends Pick<ChainParams, 'bolts' | 'tasks' | 'acked' | 'workers'> {
  readonly name: string;
}

function bothWays(name: string, bolts: readonly BoltName[], tasks: Shape['tasks'] = {}): Shape[] {
  return [
    { name, bolts, tasks, acked: false, workers: 1 },
    { name: `${name}-acked`, bolts, tasks, acked: true, workers: 1 },
  ];
}

const wordCounts = bothWays('word-count', ['split', 'count'], { split: 2, count: 2 });

export const SHAPES: readonly Shape[] = [
  ...bothWays('null-bolt', ['sink']),
  ...bothWays('pass-through', ['relay', 'sink']),
  ...wordCounts,
  { ...wordCounts[1], name: 'word-count-acked-2-workers', workers: 2 },
];

export const countsWords = ({ bolts }: Shape) => bolts.includes('count');

/** With as few tasks as still put a share of the counting in every worker. */
export function narrowed(shape: Shape): Shape {
  return { ...shape, tasks: { count: shape.workers } };
}

/** With a task of each bolt on every thread, as `parallelism: 'auto'` gives. That lets a sender call its own. */
export function onEveryThread(shape: Shape): Shape {
  return { ...shape, tasks: Object.fromEntries(shape.bolts.map((bolt) => [bolt, THREADS])) };
}

export function taskCount({ bolts, tasks }: Shape): number {
  return bolts.reduce((sum, bolt) => sum + (tasks[bolt] ?? 1), 1);
}
