import { expect, onTestFinished, test, vi } from 'vitest';
import { activityBetween } from '../../src/diagnosis/activity.js';
import { Watcher } from '../../src/diagnosis/watcher.js';
import { bolt, readings, spout } from './readings.js';

const clock = vi.hoisted(() => ({ nowMs: 0 }));
vi.mock('node:timers/promises', () => ({
  setTimeout: async (delayMs) => {
    clock.nowMs += delayMs;
  },
}));

const run = (work, more = {}) =>
  readings({
    components: [spout('source', [{ thread: 0, emitted: 10 }]), bolt('work', 'source', [{ thread: 1, ...work }])],
    ...more,
  });
const heavy = run({ busy: 1, executed: 10 });

/** On a clock that only the watcher's own waits move. */
function watch(readingAt) {
  clock.nowMs = 0;
  const now = vi.spyOn(performance, 'now').mockImplementation(() => clock.nowMs);
  onTestFinished(() => now.mockRestore());
  const observe = vi.fn(async (options) => readingAt(clock.nowMs / 1000, options));
  return { watcher: new Watcher({ observe }), observe };
}

test('the first diagnosis takes five seconds, and the next none', async () => {
  const { watcher, observe } = watch(heavy.at);
  expect(await watcher.findingsSoFar()).toBeNull();
  const findings = await watcher.findings();
  expect(findings.map(Object.keys)).toEqual([['kind', 'component', 'evidence', 'advice']]);
  observe.mockClear();
  expect([await watcher.findings(), await watcher.findingsSoFar()]).toEqual([findings, findings]);
  expect([clock.nowMs, observe.mock.calls.length]).toEqual([5000, 0]);
});

test('old readings are not gone by', async () => {
  const { watcher } = watch(heavy.at);
  await watcher.findings();
  clock.nowMs = 60_000;
  expect((await watcher.activity(5000)).seconds).toBe(5);
  expect(clock.nowMs).toBe(65_000);
});

test('a new plan starts the five seconds again', async () => {
  const wider = readings({
    components: [
      spout(
        'source',
        [0, 1, 2].map((thread) => ({ thread })),
      ),
    ],
  });
  const { watcher } = watch((seconds) => (seconds < 3 ? heavy.at(seconds) : { ...wider.at(seconds), epoch: 1 }));
  expect([await watcher.findings(), clock.nowMs]).toEqual([[], 8000]);
});

test('a run that is rebalanced all the time is not watched for ever', async () => {
  const { watcher } = watch((seconds) => ({ ...heavy.at(seconds), epoch: Math.floor(seconds / 2) }));
  await expect(watcher.findings()).rejects.toThrow(/rebalanced too often/);
});

test('a long span can be watched', async () => {
  expect((await watch(heavy.at).watcher.activity(60_000)).seconds).toBe(60);
});

test('a long span grows to its length for a caller that does not wait for it', async () => {
  const { watcher } = watch(heavy.at);
  for (; clock.nowMs < 70_000; clock.nowMs += 1000) await watcher.activity(60_000, 0);
  expect((await watcher.activity(60_000, 0)).seconds).toBe(60);
});

/** Its bolt is in one call from `fromSeconds` to `toSeconds`, and in short ones otherwise. */
const inOneCall = (fromSeconds, toSeconds) => (seconds) => {
  const moving = seconds - Math.max(0, Math.min(seconds, toSeconds) - fromSeconds);
  const reading = run({ busy: 1 }).at(seconds);
  reading.components[1].tasks[0].totals.executed = moving;
  reading.threads[1].cycles = moving;
  return reading;
};
const stuckIn = (findings) => findings.filter(({ kind }) => kind === 'stuck');

test.each([5, 8])('a call of %i s is not stuck', async (seconds) => {
  const { watcher } = watch(inOneCall(0, seconds));
  await watcher.activity(5000);
  expect([stuckIn(await watcher.findingsSoFar()), stuckIn(await watcher.findings())]).toEqual([[], []]);
});

test.each([0, 3])('a call that begins at %i s is stuck nine seconds later', async (from) => {
  const { watcher } = watch(inOneCall(from, Infinity));
  await watcher.activity(5000 + from * 1000);
  expect(stuckIn(await watcher.findings())).toMatchObject([{ evidence: expect.stringContaining('at least 9 s') }]);
  expect(clock.nowMs).toBe(9000 + from * 1000);
});

test("a stuck task's stack is taken once, and follows its evidence", async () => {
  const stuck = run({ busy: 1 }, { threads: [{}, { cycles: 0 }] });
  const { watcher, observe } = watch((seconds) => ({ ...stuck.at(seconds), stacks: { 2: '    at spin (a.js:1:1)' } }));
  await watcher.findings();
  expect((await watcher.findings())[0].evidence).toMatch(/can run\.\n {4}at spin/);
  expect(observe.mock.calls.filter(([options]) => options)).toEqual([[{ stacksOf: [2] }]]);
});

test('the times of a worker that was restarted begin again', () => {
  const reborn = heavy.at(2);
  reborn.workers[0].process.startedAtMs = 2;
  const { components } = activityBetween(heavy.before, { ...reborn, atMs: heavy.after.atMs });
  expect(components[1].tasks[0].shares.busy).toBe(1);
});
