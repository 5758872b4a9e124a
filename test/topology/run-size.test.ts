import { expect, test } from 'vitest';
import { prepareRun } from '../../src/control/prepare.js';
import { Topology } from '../../src/topology/topology.js';

function planOf(counts, options) {
  const topology = new Topology('large', import.meta.url);
  for (const [index, parallelism] of counts.entries())
    topology.spout(`spout${index}`, { parallelism, open: () => ({}) });
  return prepareRun(topology, options).run.plan;
}

test('a run may have 65,536 tasks', () => {
  const counts = Array(16).fill(4096);
  expect(planOf(counts, { threads: 1 }).tasks).toHaveLength(65_536);
  expect(() => planOf([...counts, 1], { threads: 1 })).toThrow('65537 tasks, and the limit is 65536');
});

test('a run may have 1,024 threads, and those with no task do not count', () => {
  expect(planOf([1024], { workers: 256, threads: 256 }).executors).toHaveLength(1024);
  expect(() => planOf([1025], { workers: 256, threads: 256 })).toThrow('1025 threads in all its workers');
});
