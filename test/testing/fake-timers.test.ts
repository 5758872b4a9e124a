import { afterEach, expect, test, vi } from 'vitest';

const TIMERS = ['setTimeout', 'clearTimeout', 'setImmediate', 'clearImmediate', 'setInterval', 'Date', 'performance'];

afterEach(() => vi.useRealTimers());

// The built package is loaded only once the timers are fake, as it is after a setup file that fakes them.
test('the harness runs under fake timers, and leaves them to the test', async () => {
  vi.useFakeTimers({ toFake: [...TIMERS, 'queueMicrotask'] });
  const { createClock, testBolt } = await import('waterspout/testing');
  const clock = createClock();
  const execute = ({ isFake }) => (isFake ? new Promise((resolve) => setTimeout(resolve, 10)) : clock.sleep(10));
  const bolt = await testBolt({ concurrency: 2, open: () => ({ execute }) }, { input: { isFake: 'boolean' }, clock });
  await bolt.send({ isFake: true }, { isFake: false });
  await bolt.advance(10);
  expect(bolt.pending).toEqual([{ isFake: true }]);

  const finished = bolt.finish();
  await vi.waitUntil(() => bolt.pending.length === 0, { interval: 2, timeout: 10_000 });
  await finished;
  expect([bolt.acked.length, vi.getTimerCount()]).toEqual([2, 0]);
});
