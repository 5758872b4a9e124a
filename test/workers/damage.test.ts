// Frames that are damaged on their way between two peers, which have no secret and so no TLS to notice it.

import { expect, onTestFinished, test } from 'vitest';
import { IN_TEXT, ROWS_AT } from '../../src/codec/batch-layout.js';
import { TRACKED_RUN_BYTES } from '../../src/routing/frame-layout.js';
import { Run } from '../support/run.js';
import build from './damage.mjs';
import { addressesThroughProxy } from './proxy.js';

const ECHO = { name: 'echo' };
/** From a frame's start to its one string: the header, the count of tuples, a run with its call, and a length. */
const TEXT_AT = ROWS_AT + 4 + TRACKED_RUN_BYTES + 16 + 1;

test.each([
  ['a tuple for a thread', 'question', 'question', -1, IN_TEXT],
  ['a tuple for the host', 'question', 'QUESTION', -1, IN_TEXT],
  ["a batch's header", 'question', 'question', -TEXT_AT + 1, 0x7f],
  ["a frame's tag", 'question', 'question', -TEXT_AT - 3, 0x7f],
  ['a fault', 'fail', 'FAULT', 0, 0x22],
])('damage to %s breaks the link, which is replaced', async (_, text, mark, offset, byte) => {
  const { proxy, lists } = await addressesThroughProxy();
  const runs = lists.map(
    (peers, index) => new Run(build, 'echo', { peers, index, threads: 1, transport: { secret: false } }),
  );
  for (const run of runs) onTestFinished(() => run.dispose());
  const [{ app }] = await Promise.all(runs.map((run) => run.start()));
  proxy.edit = (bytes) => {
    if (bytes.includes(mark)) bytes[bytes.indexOf(mark) + offset] = byte;
  };
  await expect(app.call(ECHO, { text })).rejects.toMatchObject({
    failure: {
      kind: 'lost',
      message: expect.stringMatching(/^The link between workers 0 and 1 broke: a frame was damaged/),
    },
  });
  proxy.edit = () => {};
  await runs[0].until(() => app.isReady);
  expect(await app.call(ECHO, { text: 'again' })).toEqual([{ text: 'AGAIN' }, { text: 'AGAIN' }]);
  await app.stop();
  const { threads, components } = await app.observe();
  expect(threads.map(({ deaths }) => deaths)).toEqual([0, 0, 0]);
  expect(components.flatMap(({ tasks }) => tasks.map(({ queued }) => queued))).toEqual([0, 0, 0, 0]);
});
