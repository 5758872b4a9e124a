import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PartitionQueue } from '../../src/kafka/producer/partition-queue.js';
import { Sender } from '../../src/kafka/producer/sender.js';
import { UNCOMPRESSED } from '../../src/kafka/records/compression.js';

const RECORD = { key: null, value: 'a', headers: [], timestamp: 0 };
const ANSWER = { responses: [{ name: 't', partitionResponses: [{ index: 0, errorCode: 0 }] }] };

/** How long each of two bursts of records waits for its acks, on a thread whose every turn takes `turnMs`. */
async function waitsWith(turnMs, records = 1) {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const sender = new Sender(
    { acks: -1, isIdempotent: false, compression: UNCOMPRESSED, timeoutMs: 1000 },
    { signal: new AbortController().signal, waitUntil() {} },
    { leaderOf: () => 1, ask: async () => ANSWER },
  );
  const queue = new PartitionQueue('t', 0, Infinity);
  const write = async () => {
    const addedAt = now;
    let ackedAt = null;
    for (let n = 0; n < records; n++) sender.add(queue, RECORD, { ack: () => (ackedAt = now) }, now);
    sender.pump();
    for (await null; ackedAt === null; await nextTurn()) now += turnMs;
    return ackedAt - addedAt;
  };
  return [await write(), await write()];
}

test('a busy thread gathers records between requests, for a limited time', async () => {
  const [first, second] = await waitsWith(1);
  expect(first).toBeLessThanOrEqual(1);
  expect(second).toBeGreaterThan(45);
  expect(second).toBeLessThan(55);
});

test('a busy thread does not wait once it has a thousand', async () => {
  expect(Math.max(...(await waitsWith(1, 1000)))).toBeLessThanOrEqual(1);
});

test("a thread that only spins, under wait: 'spin', sends at once", async () => {
  expect(Math.max(...(await waitsWith(0.22)))).toBeLessThan(1);
});
