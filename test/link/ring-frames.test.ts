import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { bodyOf } from '../../src/link/link.js';
import { createLink, discardLink, openLink } from '../../src/link/ring-link.js';

const RING_BYTES = 4096;

function openPair() {
  const [near, far] = createLink(RING_BYTES).map((end) => openLink(end, null));
  const arrived = [];
  const send = (lane, tag, bytes) => near[lane].sender.send(tag, bytes.length, bodyOf(bytes));
  const poll = (lane) =>
    far[lane].receiver.poll((tag, { bytes }, at, length) =>
      arrived.push([tag, bytes.toString('hex', at, at + length)]),
    );
  return { near, far, arrived, send, poll };
}

/** Mostly about the size of a record, of the ring, or of several rings. */
const anyLength = fc.oneof(
  fc.nat(20),
  fc.nat(5 * RING_BYTES),
  fc
    .tuple(fc.constantFrom(0.5, 1, 2), fc.integer({ min: -24, max: 8 }))
    .map(([rings, off]) => rings * RING_BYTES + off),
);

test('frames of any length arrive whole and in order, however the two ends take turns', async () => {
  const anyFrame = fc.record({ tag: fc.nat(2 ** 31 - 1), length: anyLength });
  const anyStep = fc.oneof(anyFrame, fc.constantFrom('flush', 'poll', 'release'));
  const property = fc.property(fc.array(anyStep, { maxLength: 60, size: 'max' }), (steps) => {
    const { near, far, arrived, send, poll } = openPair();
    const turns = {
      flush: () => near.data.sender.flush(),
      poll: () => poll('data'),
      release: () => far.data.receiver.release(),
    };
    const sent = [];
    for (const step of steps) {
      if (typeof step === 'string') turns[step]();
      else {
        const bytes = Buffer.alloc(step.length, `frame ${sent.length} of the test`);
        sent.push([step.tag, bytes.toString('hex')]);
        send('data', step.tag, bytes);
        // The sender may use its memory again at once.
        bytes.fill(0);
      }
    }
    do turns.release();
    while ([turns.flush(), turns.poll()].includes(true));
    expect(arrived).toEqual(sent);
    expect(near.data.sender.isEmpty).toBe(true);
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('a full data ring holds up no control frame', () => {
  const { near, arrived, send, poll } = openPair();
  send('data', 1, Buffer.alloc(3 * RING_BYTES));
  send('control', 2, Buffer.of(255));
  poll('control');
  expect([near.data.sender.isEmpty, arrived]).toEqual([false, [[2, 'ff']]]);
});

test('a link that is discarded gives up the pages of its records, and keeps its seats', () => {
  const [end] = createLink(65_536);
  const bytes = new Uint8Array(end.data.outgoing);
  const seats = bytes.slice(0, -65_536);
  bytes.fill(1, -65_536);
  discardLink(end);
  expect(bytes.slice(0, -65_536)).toEqual(seats);
  expect(bytes.subarray(-65_536).filter((byte) => byte === 0).length).toBeGreaterThan(32_768);
});
