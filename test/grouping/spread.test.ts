import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Spread } from '../../src/grouping/spread.js';

fc.configureGlobal({ seed: 3, numRuns: 20 });

const TUPLES = 20_000;

/** Sends to a task on this thread and one on another, which take `callMs` a tuple. Returns the other's share. */
function shareMoved({ callMs, bytes = 10, gapMs = 0, otherBusyShare = 0, pauseAt = -1 }) {
  let now = 1000;
  let farFreeAt = 0;
  let moved = 0;
  let restedMs = 0;
  const far = {
    get backlog() {
      return Math.ceil(Math.max(0, farFreeAt - now) / callMs);
    },
    idleMs: () => (now - moved * callMs + Math.max(0, farFreeAt - now)) * (1 - otherBusyShare),
    watch() {},
  };
  const spread = new Spread([{ backlog: 0, idleMs: () => restedMs }], [far], { now: () => now, exchange() {} });
  for (let sent = 0; sent < TUPLES; sent++, now += gapMs, restedMs += gapMs) {
    if (spread.next(bytes) === far) {
      farFreeAt = Math.max(now, farFreeAt) + callMs;
      moved++;
    } else now += sent === pauseAt ? 8 : callMs;
    if (spread.isTiming) spread.timed();
  }
  return moved / TUPLES;
}

const anyCostlyCallMs = fc.integer({ min: -5, max: 6 }).map((power) => 2 ** power);

test('an idle thread takes about half of the costly calls', async () => {
  await fc.assert(fc.property(anyCostlyCallMs, (callMs) => void expect(shareMoved({ callMs })).toBeCloseTo(0.5, 1)));
});

test('a thread that is half busy helps too', () => {
  expect(shareMoved({ callMs: 0.05, otherBusyShare: 0.5 })).toBeGreaterThan(0.4);
});

test('short calls move only off a thread that has no time to spare', () => {
  expect(shareMoved({ callMs: 0.003 })).toBeGreaterThan(0.2);
  expect(shareMoved({ callMs: 0.003, gapMs: 0.002 })).toBe(0);
});

test.each([
  ['the other thread has work of its own', () => ({ otherBusyShare: 0.9 })],
  ['this thread is mostly idle', (callMs) => ({ gapMs: 100 * callMs })],
  ['copying would cost more than the call', (callMs) => ({ bytes: callMs * 2e6 })],
])('nothing moves if %s', async (_, circumstances) => {
  const anyCallMs = anyCostlyCallMs.filter((callMs) => callMs < 10);
  await fc.assert(fc.property(anyCallMs, (callMs) => shareMoved({ callMs, ...circumstances(callMs) }) === 0));
});

test('cheap calls stay, even after one has met a pause', async () => {
  await fc.assert(
    fc.property(fc.nat(300), (pauseAt) => shareMoved({ callMs: 0.0002, pauseAt }) === 0),
    { numRuns: 100 },
  );
});
