import { threadId } from 'node:worker_threads';
import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import threads from './threads.mjs';

const { onThreads } = testsOf(threads);
const executed = (run) => run.valuesByTask('total').map(([total]) => total.executed);
const threadsOf = (run, component) => run.values('total', component).map(({ threadId }) => threadId);

onThreads(3, 'local-or-shuffle gives every thread a share of a costly bolt', async ({ complete }) => {
  const run = await complete('local', { params: { count: 1800, callMs: 2 } });
  expect(Math.min(...executed(run))).toBeGreaterThan(300);
});

onThreads(2, "local-or-shuffle keeps a cheap bolt on its sender's thread", async ({ complete }) => {
  const run = await complete('local', { params: { count: 200_000, callMs: 0 } });
  expect(executed(run)[0]).toBeGreaterThan(180_000);
});

onThreads(3, 'tasks are spread evenly, follow a noneGrouping, or get a thread of their own', async ({ complete }) => {
  const run = await complete('placed');
  const shared = threadsOf(run, 'spread');
  expect(shared.map((thread) => shared.filter((other) => other === thread).length)).toEqual([2, 2, 2, 2, 2, 2]);
  expect(threadsOf(run, 'follower')).toEqual(threadsOf(run, 'first'));
  expect(new Set([...shared, ...threadsOf(run, 'isolated')]).size).toBe(5);
  expect(run.app.threads).toBe(5);
});

onThreads(0, "with no threads, all but isolated tasks run on the caller's", async ({ complete }) => {
  const run = await complete('placed');
  expect(new Set(threadsOf(run, 'spread'))).toEqual(new Set([threadId]));
  expect(new Set([threadId, ...threadsOf(run, 'isolated')]).size).toBe(3);
});
