import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CreditWindow, LARGEST_WINDOW_BYTES, SMALLEST_WINDOW_BYTES } from '../../src/flow/credit-window.js';

/** A sender and its receiver, which grants only when a frame asks. */
class Lane {
  window = new CreditWindow();
  frames = [];
  consumedBytes = 0;
  nowMs = 0;

  /** Sends frames until it is out of credit, or has sent `most`. */
  send(bytesOf, most = Infinity) {
    for (let sent = 0; sent < most; sent++) {
      if (!this.window.isOpen) return this.window.holdBack();
      const bytes = bytesOf();
      this.frames.push({ bytes, asks: this.window.spend(bytes, false) });
    }
  }

  consume(most, frameMs) {
    for (let taken = 0; taken < most && this.frames.length > 0; taken++) {
      const { bytes, asks } = this.frames.shift();
      this.consumedBytes += bytes;
      this.nowMs += frameMs;
      if (!asks) continue;
      this.window.grant(this.consumedBytes, 1, this.frames.length === 0, this.nowMs);
      this.consumedBytes = 0;
    }
  }
}

test('a window grows no further than its cap, and again once that is lifted', () => {
  const window = new CreditWindow();
  const sizes = [3000, 3000, 3000, Infinity].map((cap) => {
    window.cap(cap);
    window.holdBack();
    window.grant(0, 0, true, 0);
    return window.bytes;
  });
  expect(sizes).toEqual([2048, 3000, 3000, 12_000]);
});

test('a closed window always has a grant coming, and what is on its way is bounded', async () => {
  const step = fc.record({
    bytes: fc.oneof(fc.integer({ min: 32, max: 300 }), fc.integer({ min: 32, max: 5_000_000 })),
    sends: fc.nat(30),
    takes: fc.nat(40),
    frameMs: fc.constantFrom(0, 1, 500),
  });
  const property = fc.property(fc.array(step, { maxLength: 100, size: 'max' }), (steps) => {
    const lane = new Lane();
    const largestFrame = Math.max(0, ...steps.map(({ bytes }) => bytes));
    for (const { bytes, sends, takes, frameMs } of steps) {
      lane.send(() => bytes, sends);
      expect(lane.window.outstandingBytes).toBeLessThanOrEqual(LARGEST_WINDOW_BYTES + 2 * largestFrame);
      lane.consume(takes, frameMs);
      expect(lane.window.isOpen || lane.frames.some(({ asks }) => asks)).toBe(true);
    }
  });
  await fc.assert(property, { seed: 3 });
});

test('a fast receiver gets the largest window, and about 100 ms of work once it slows down', () => {
  const lane = new Lane();
  const play = (rounds, takes, frameMs) => {
    for (let round = 0; round < rounds; round++) {
      lane.send(() => 1000);
      lane.consume(takes, frameMs);
    }
    return lane.window.bytes;
  };
  expect(play(20, Infinity, 0)).toBe(LARGEST_WINDOW_BYTES);
  expect(play(3000, 1, 10)).toBe(10 * 1000);
  expect(play(50, 1, 1000)).toBe(SMALLEST_WINDOW_BYTES);
});

test('a trickle seldom asks for a grant', () => {
  const window = new CreditWindow();
  expect([40, 40, 40, 40].map((bytes) => window.spend(bytes, false))).toEqual([false, false, false, true]);
});

test.for([
  [0.005, 32 * 1024],
  [5, SMALLEST_WINDOW_BYTES],
])('tuples that come one at a time, and take %d ms, leave a window of %d bytes', ([frameMs, bytes]) => {
  const lane = new Lane();
  for (let tuple = 0; tuple < 1000; tuple++) {
    lane.send(() => 130, 1);
    lane.consume(1, frameMs);
  }
  expect(lane.window.bytes).toBe(bytes);
});
