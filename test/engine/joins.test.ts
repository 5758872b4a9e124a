import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { TIMEOUT_MS } from '../support/run.js';
import { sleep } from '../support/scenario.mjs';
import joins from './joins.mjs';

const { everywhere } = testsOf(joins);

everywhere('a tuple with several anchors keeps each of their trees open, and fails them all', async ({ launch }) => {
  const run = await launch('pairs');
  await run.noted('ack', 2 * 498);
  expect(run.values('ack')).not.toContain(8);
  run.open('gate');
  await run.app.done;
  for (const spout of ['left', 'right']) {
    expect(run.values('ack', spout)).toHaveLength(499);
    expect(run.values('fail', spout)).toMatchObject([{ id: 7, component: 'last', message: 'unlucky' }]);
  }
});

everywhere('an input that finds no partner times out, and its bolt sees it expire', async ({ launch }) => {
  const run = await launch('unmatched', { messageTimeoutMs: TIMEOUT_MS });
  await run.noted('expired', 2);
  await run.app.stop();
  expect(run.values('expired').sort()).toEqual([
    [1, 'left'],
    [2, 'left'],
  ]);
  expect(run.values('fail')).toMatchObject(Array(2).fill({ kind: 'timeout', component: 'join' }));
  expect(run.values('ack')).toEqual([0, 0]);
});

everywhere('touch and expired work through several anchors', async ({ launch }) => {
  const run = await launch('heldPairs', { messageTimeoutMs: TIMEOUT_MS });
  await run.noted('fail', 2);
  await run.noted('seen expired');
  await sleep(TIMEOUT_MS / 4);
  run.open('gate');
  await run.app.done;
  expect(run.values('fail')).toMatchObject(Array(2).fill({ id: 1, kind: 'timeout', component: 'keeper' }));
  expect(run.values('expired').sort()).toEqual([
    [0, false],
    [1, true],
  ]);
  expect(run.values('ack')).toEqual([0, 0]);
});

everywhere('anchors that share a tree, or are given twice, count once', async ({ complete }) => {
  const run = await complete('diamond');
  expect(run.values('fail')).toMatchObject([{ id: 7, kind: 'error' }]);
  expect(run.values('ack')).toHaveLength(199);
});
