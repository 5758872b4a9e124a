import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from 'waterspout';
import { testsOf } from '../support/placements.js';
import build from './lifetimes.mjs';
import { filled, isFilled, liveMebibytes } from './memory.mjs';

const { onThreads } = testsOf(build);

for (const [receiver, params] of Object.entries({
  'makes no garbage': { count: 3000, delayMs: 0 },
  'is slow': { count: 800, delayMs: 1 },
  'is slow, and gets only a subarray of each': { count: 800, delayMs: 1, viewBytes: 8 },
  'is slow, and gets copies of ordinary bytes': { count: 800, delayMs: 1, isOrdinary: true },
})) {
  onThreads(1, `memory stays bounded when the receiver ${receiver}`, async ({ complete }) => {
    const [peak] = (await complete('flood', { params })).values('peak');
    expect(peak).toBeGreaterThan(0);
    expect(peak).toBeLessThan(400);
    expect(liveMebibytes()).toBe(0);
  });
}

onThreads(1, 'a receiver can keep a subarray, or go on writing to a file', async ({ complete }) => {
  const run = await complete('keeper');
  expect(run.values('kept')).toEqual([13]);
  for (let n = 1; n < 250; n += 20) expect(isFilled(readFileSync(join(run.folder, `${n}`)), n)).toBe(true);
});

onThreads(1, 'every attempt and the dead letter have the same memory', async ({ complete }) => {
  const run = await complete('retried');
  expect(run.values('attempt').sort().join('')).toBe('000001111122222');
  expect(run.values('letter')).toEqual([3, 3, 3, 3, 3]);
  expect(liveMebibytes()).toBe(0);
});

onThreads(1, 'what was on its way to a thread that died is freed while the run goes on', async ({ launch }) => {
  const run = await launch('receiverDies');
  await run.noted('sent');
  expect(liveMebibytes()).toBe(30);
  run.open('die');
  await run.noted('fail', 30);
  await run.until(() => liveMebibytes() === 0);
});

onThreads(1, 'memory outlives the thread that made it', async ({ launch }) => {
  const run = await launch('senderDies');
  await run.noted('fail');
  run.open('read');
  await run.noted('intact', 2);
  await run.app.stop();
  expect(liveMebibytes()).toBe(0);
});

test('the host gets back the very memory that it sent', async () => {
  const topology = build({ scenario: 'echo' });
  const app = await start(topology, { threads: 1, params: { scenario: 'echo' } });
  const received = [];
  app.subscribe(topology.handles.replies, ({ payload }) => received.push(payload));
  const sent = filled(5).subarray(8, 24);
  await app.send(topology.handles.input, { n: 0, payload: sent });
  await app.stop();
  expect(received).toEqual([sent]);
  expect(received[0].buffer).toBe(sent.buffer);
});
