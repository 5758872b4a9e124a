import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted, TIMEOUT_MS } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import retries from './retries.mjs';

const { everywhere } = testsOf(retries);
const retry = { attempts: 3, backoffMs: 30 };
const failure = { kind: 'error', component: 'work', message: 'bad record', attempt: 3 };

everywhere('a tuple gets its attempts, each after a backoff, and only then fail', async ({ complete }) => {
  const run = await complete('oneBad', { params: { retry, hearsFailures: true } });
  const [first, second, third, ...more] = run.values('attempt');
  expect(more).toEqual([]);
  expect(Math.min(second - first, third - second)).toBeGreaterThanOrEqual(25);
  expect(run.values('fail')).toEqual([{ id: 500, ...failure }]);
  expect(run.values('ack')).toHaveLength(999);
});

everywhere('the spout gets ack for a dead letter only once that is stored', async ({ launch }) => {
  const run = await launch('oneBad', { params: { retry, letters: 'stored', hearsFailures: true } });
  await run.noted('letter');
  await run.noted('ack', 999);
  expect(run.values('ack')).not.toContain(500);
  run.open('stored');
  await run.app.done;
  expect(run.values('letter')).toEqual([{ tuple: { n: 500 }, failure }]);
  expect(run.values('attempt')).toHaveLength(3);
  expect(sorted(run.values('ack'))).toEqual(range(1000));
  expect(run.values('fail')).toEqual([]);
});

everywhere(
  'without retry the first failure makes a dead letter, and a failed letter ends the run',
  async ({ failing }) => {
    const run = await failing('oneBad', { params: { letters: 'refused', hearsFailures: true } });
    expect(run.values('letter')).toEqual([{ tuple: { n: 500 }, failure: { ...failure, attempt: 1 } }]);
    expect(run.error.message).toMatch(/"store".*no room.*dead letter/s);
    expect(run.values('ack')).not.toContain(500);
  },
);

everywhere('a last failure that nobody hears ends the run, or goes to onFailure', async ({ complete, failing }) => {
  const { error } = await failing('oneBad', { params: { retry } });
  expect(error).toMatchObject({ failure, message: expect.stringMatching(/n: 500.*attempt 3.*deadLetters/s) });
  const failures = [];
  await complete('oneBad', { params: { retry }, onFailure: (heard) => failures.push(heard) });
  expect(failures).toEqual([failure]);
});

everywhere('a rejected record is not retried, and goes where any failure goes', async ({ complete, failing }) => {
  const rejection = { kind: 'error', component: 'source', message: 'no number', attempt: 1 };
  const run = await complete('rejecting', { params: { retry, letters: true } });
  expect(run.values('letter')).toEqual([
    { tuple: { text: 'three' }, failure: rejection },
    { tuple: { n: 4 }, failure },
  ]);
  expect(sorted(run.values('ack'))).toEqual(range(6));
  const { error } = await failing('rejecting');
  expect(error).toMatchObject({ failure: rejection, message: expect.stringMatching(/id 3 .*no number.*deadLetters/) });
});

everywhere('a replay keeps its stream and task, and is not shut out by the pending limit', async ({ complete }) => {
  const run = await complete('routed', { messageTimeoutMs: TIMEOUT_MS });
  expect(run.valuesByTask('got').map(sorted)).toEqual(
    range(3).map((index) => range(8).map((n) => index + 3 * (n >> 1))),
  );
  expect(sorted(run.values('ack'))).toEqual(range(12));
});

everywhere('a tuple that waits for its replay is pending, and stop waits for it', async ({ launch }) => {
  const run = await launch('backingOff');
  await run.until(async () => (await run.counts('work')).failed >= 5);
  await run.app.stop();
  const { failed, acked } = await run.counts('work');
  expect(acked).toBe(failed);
  expect(failed).toBeLessThan(50);
});
