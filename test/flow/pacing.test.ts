import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pace } from '../../src/flow/pace.js';
import { PollBackoff } from '../../src/flow/poll-backoff.js';

fc.configureGlobal({ seed: 3 });

test('a stride settles near 50 µs of calls, whatever came before', async () => {
  const anyCallMs = fc.integer({ min: -20, max: 6 }).map((power) => 2 ** power);
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(300), fc.oneof(fc.constant(0), anyCallMs))), anyCallMs, (history, callMs) => {
      const pace = new Pace();
      for (const [calls, elapsedMs] of history) pace.record(Math.min(calls, pace.stride), elapsedMs);
      for (let strides = 0; strides < 20; strides++) pace.record(pace.stride, pace.stride * callMs);
      expect(pace.stride).toBe(Math.max(1, Math.min(256, Math.floor(0.05 / callMs))));
      expect(pace.isSlow).toBe(callMs >= 0.25);
    }),
  );
});

test('a task that is slow every few calls stays suspect in between', () => {
  const pace = new Pace();
  for (let call = 0; call < 50; call++) {
    pace.record(1, call % 5 === 0 ? 10 : 0);
    expect([pace.isSlow, pace.stride]).toEqual([true, 1]);
  }
});

test('an idle spout is asked again after a small share of its idle time, and 8 times a second in the end', async () => {
  await fc.assert(
    fc.property(fc.nat(), (idleSince) => {
      const backoff = new PollBackoff(false, performance);
      const pauses = [];
      for (let now = idleSince; pauses.length < 160; now += pauses.at(-1)) {
        backoff.cameEmpty(now, now, 0);
        pauses.push(Math.max(0, backoff.dueAt - now));
        expect(pauses.at(-1)).toBeLessThanOrEqual(1 + (now - idleSince) / 16);
      }
      expect(pauses[0]).toBe(0);
      expect(pauses.at(-1)).toBe(128);
      backoff.reset();
      expect(backoff.dueAt).toBe(0);
    }),
    { numRuns: 20 },
  );
});

test.each([
  ['is eager', true, 0],
  ['did its own waiting', false, 5],
])('a spout that %s is asked again at once', (_, isEager, callMs) => {
  const backoff = new PollBackoff(isEager, performance);
  for (let now = 100; now < 1000; now += 100) backoff.cameEmpty(now - callMs, now, 0);
  expect(backoff.dueAt).toBe(0);
});

/** Polls for 200 ms, at ten calls a microsecond, with an ack after each. Returns the share of that spent in rests. */
function shareRested(hasTuple) {
  let [now, emitted, restedMs] = [1, 0, 0];
  const backoff = new PollBackoff(false, { now: () => now });
  for (let call = 0; now < 201; now += 0.0001, call++) {
    if (hasTuple({ now: now - 1, call, emitted })) emitted++;
    else backoff.cameEmpty(now, now, emitted);
    backoff.reset();
    const restMs = Math.max(0, Math.ceil(backoff.dueAt - now));
    [now, restedMs] = [now + restMs, restedMs + restMs];
  }
  return restedMs / 200;
}

test('a spout that keeps up with a steady source rests', () => {
  for (const perMs of [100, 4000])
    expect(shareRested(({ now, emitted }) => emitted < now * perMs)).toBeGreaterThan(0.5);
});

test('one that skips some of its input does not, nor one that waits for acks', () => {
  for (const skipsOneIn of [2, 10, 2000]) expect(shareRested(({ call }) => call % skipsOneIn !== 0)).toBeLessThan(0.05);
  expect(shareRested(({ call }) => call % 200 < 8)).toBeLessThan(0.05);
});
