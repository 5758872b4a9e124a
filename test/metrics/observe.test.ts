import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import scenarios from './scenarios.mjs';

const { everywhere, offHost, onThreads } = testsOf(scenarios);

const tasksOf = (reading, id) => reading.components.find((component) => component.id === id).tasks;
const total = (reading, id, name) => tasksOf(reading, id).reduce((sum, { totals }) => sum + totals[name], 0);

async function observeUntil(run, condition, options) {
  let reading = null;
  await run.until(async () => {
    reading = await run.app.observe(options);
    return condition(reading);
  }, String(condition));
  return reading;
}

everywhere('each edge counts the tuples that it delivered', async ({ complete }) => {
  const reading = await (await complete('edges')).app.observe();
  const counts = Object.fromEntries(reading.edges.map(({ to, tuples }) => [to, tuples]));
  expect(counts).toEqual({ router: 12, all: 36, evens: 6, low: 3, high: 9, custom: 12 });
  for (const [to, tuples] of Object.entries(counts)) expect(total(reading, to, 'executed')).toBe(tuples);
  expect(reading.edges[2]).toMatchObject({ from: 'router', stream: 'even', grouping: 'fields', fields: ['n'] });
  expect(reading.state).toBe('ended');
});

everywhere('only what crosses threads is encoded, and only what crosses workers is sent', async ({ complete }) => {
  const reading = await (await complete('edges')).app.observe();
  const [source] = tasksOf(reading, 'source');
  for (const { thread, worker, totals } of tasksOf(reading, 'router')) {
    expect(totals.frameTuples).toBe(thread === source.thread ? 0 : 6);
    expect(totals.frames > 0).toBe(thread !== source.thread);
    expect(totals.frameBytes).toBeGreaterThanOrEqual(totals.frameTuples * 8);
    expect(totals.networkBytes).toBe(worker === source.worker ? 0 : totals.frameBytes);
  }
});

everywhere('failures are counted by kind, and errors keep their stacks', async ({ launch }) => {
  const run = await launch('failures', { messageTimeoutMs: 1500 });
  const reading = await observeUntil(
    run,
    (seen) => seen.errors.length === 2 && total(seen, 'source', 'timedOut') > 0 && total(seen, 'picky', 'expired') > 0,
  );
  expect(tasksOf(reading, 'source')[0].totals).toMatchObject({ acked: 1, failed: 2, timedOut: 1, lost: 0 });
  expect(tasksOf(reading, 'picky')[0].totals).toMatchObject({ acked: 1, failed: 2, expired: 1 });
  expect(reading.errors).toMatchObject([
    { component: 'source', kind: 'timeout', message: expect.stringContaining('still held it'), stack: null },
    {
      component: 'picky',
      kind: 'error',
      message: 'no "zero"',
      place: expect.stringContaining('{ n: 0 }'),
      stack: expect.stringContaining('refuseOne'),
    },
  ]);
});

onThreads(1, 'a bolt that always fails leaves a few errors, and an exact count', async ({ complete }) => {
  const reading = await (await complete('failsAlways')).app.observe();
  expect(total(reading, 'broken', 'failed')).toBe(2000);
  expect(reading.errors.length).toBeGreaterThanOrEqual(3);
  expect(reading.errors.length).toBeLessThanOrEqual(5);
});

everywhere('time goes to what each task waits for', async ({ launch }) => {
  const run = await launch('waits');
  const stances = { limited: 'atLimit', awaits: 'waiting', flood: 'heldBack', hangs: 'waiting', gathers: 'lingering' };
  const secondsOf = (reading, id) => tasksOf(reading, id)[0].seconds[stances[id]];
  const isSettled = (seen) => tasksOf(seen, 'awaits')[0].queued === 2 && tasksOf(seen, 'awaits')[0].open === 3;
  const reading = await observeUntil(
    run,
    (seen) => isSettled(seen) && Object.keys(stances).every((id) => secondsOf(seen, id) > 0.1),
  );
  expect(tasksOf(reading, 'limited')[0]).toMatchObject({ open: 5, limit: 5 });
  expect(tasksOf(reading, 'awaits')[0]).toMatchObject({ limit: 3, seconds: { heldBack: 0, lingering: 0, atLimit: 0 } });
  expect(tasksOf(reading, 'hangs')[0].seconds.backlogged).toBeGreaterThan(0);
  expect(tasksOf(reading, 'few')[0].seconds).toMatchObject({ heldBack: 0, waiting: 0, atLimit: 0, open: 0 });
});

everywhere('the hottest keys are found, and sampling them loses no tuple', async ({ launch }) => {
  const run = await launch('keys');
  const hottest = (reading, id) => tasksOf(reading, id)[0].hotKeys[0];
  const reading = await observeUntil(run, (seen) => hottest(seen, 'plain') && hottest(seen, 'batched'));
  expect(hottest(reading, 'plain')).toEqual({
    key: 'a "b"',
    share: expect.toSatisfy((share) => share > 0.6 && share < 0.9),
  });
  expect(hottest(reading, 'batched').key).toBe('a "b", 7');
  await run.app.stop();
  const { source, plain, batched } = (await run.app.metrics()).components;
  expect([plain.acked, batched.acked]).toEqual([source.emitted, source.emitted]);
});

offHost('a stuck task shows as busy, with its stack', async ({ launch }) => {
  const run = await launch('stuck');
  const isCaught = (seen) => tasksOf(seen, 'stuck')[0].seconds.busy > 0.05 && /blockUntil/.test(seen.stacks[2]);
  const { stacks } = await observeUntil(run, isCaught, { stacksOf: [2] });
  expect(stacks[2]).toMatch(/waitForTheGate.*scenarios\.mjs:\d+/);
  await expect(run.app.observe({ stacksOf: [3] })).rejects.toThrow('task ids from 1 to 2');
  run.open('gate');
  await run.app.done;
});

offHost("a thread's death is counted and listed", async ({ launch }) => {
  const run = await launch('dies');
  const reading = await observeUntil(run, (seen) => total(seen, 'source', 'lost') === 1 && seen.state === 'running');
  expect(reading.threads[tasksOf(reading, 'mortal')[0].thread].deaths).toBe(1);
  expect(reading.errors).toContainEqual(expect.objectContaining({ component: 'mortal', kind: 'death' }));
});

everywhere('each executor is one of the threads that the system knows', async ({ launch }) => {
  const run = await launch('waits');
  const { threads, workers, state } = await observeUntil(run, (seen) => seen.workers.every(({ isUp }) => isUp));
  for (const { worker, systemThread } of threads)
    expect(workers[worker].process.systemThreads.find(({ id }) => id === systemThread).cpuSeconds).toBeGreaterThan(0);
  expect([state, run.app.isReady]).toEqual(['running', true]);
  await run.app.deactivate();
  expect([(await run.app.observe()).state, run.app.isReady]).toEqual(['paused', true]);
  void run.app.stop({ timeoutMs: 0 }).catch(() => {});
  expect(run.app.isReady).toBe(false);
});
