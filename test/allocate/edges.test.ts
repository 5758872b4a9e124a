import { describe, expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import build, { groupings } from './edges.mjs';

const { inOneProcess, onThreads } = testsOf(build);

const ALLOCATED = ['whole', 'subarray', 'plainView'];

async function scribble(complete, params) {
  const run = await complete('scribble', { params });
  const [[sender], [receiver]] = [run.values('sender'), run.values('receiver')];
  expect(receiver.lengths).toEqual([100, 10, 10, 100, 100]);
  return { shared: sender.shared, isSameThread: sender.threadId === receiver.threadId };
}

describe.each(groupings)('what a %s grouping does not copy', (grouping) => {
  const copiesNothing = grouping === 'localOrShuffle' || grouping === 'none';

  onThreads(1, 'on one thread', async ({ complete }) => {
    const shared = copiesNothing ? [...ALLOCATED, 'ordinary', 'inValue'] : ALLOCATED;
    expect(await scribble(complete, { grouping, isolated: false })).toEqual({ shared, isSameThread: true });
  });

  onThreads(1, 'between two threads', async ({ complete }) => {
    expect(await scribble(complete, { grouping, isolated: true })).toEqual({ shared: ALLOCATED, isSameThread: false });
  });
});

inOneProcess('all the receivers of a fan-out have the same memory', async ({ complete }) => {
  expect((await complete('fanOut')).values('marks')).toEqual([[1, 1, 1, 1]]);
});
