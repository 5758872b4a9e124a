import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import restarts from './restarts.mjs';

const { everywhere, offHost } = testsOf(restarts);
const distinct = (values) => sorted(new Set(values));

everywhere('a restartable bolt comes back, and retry replays what was lost with it', async ({ complete }) => {
  const run = await complete('boltDies', { params: { spout: 'retrying' }, messageTimeoutMs: Infinity });
  expect(distinct(run.values('got'))).toEqual(range(200));
  expect(sorted(run.values('ack', 'source'))).toEqual(range(200));
  expect(run.story('apart')).toEqual(['ack']);
  expect(run.values('finish')).toHaveLength(1);
  expect(run.warnings).toEqual([expect.stringMatching(/"work".*exit code 7.*Restarting/s)]);
  expect(await run.app.metrics()).toMatchObject({ counters: [{ value: 2 }], gauges: [{ value: 0 }] });
});

everywhere('trees that could reach a dead thread fail at once as lost', async ({ complete }) => {
  const run = await complete('boltDies', { params: { spout: 'hearing' }, messageTimeoutMs: Infinity });
  const failures = run.values('fail');
  expect(failures).toContainEqual({
    id: 100,
    kind: 'lost',
    component: 'work',
    message: expect.stringContaining('code 7'),
    attempt: 1,
  });
  expect(sorted([...run.values('ack', 'source'), ...failures.map(({ id }) => id)])).toEqual(range(200));
  expect(run.values('got')).toEqual(expect.arrayContaining(run.values('ack', 'source')));
});

const LOSSES = {
  'a task that is not restartable': [{ spout: 'retrying', restartable: false }, /"work" \(task 2\) is not restartable/],
  'a tuple whose spout has no fail': [{ spout: 'unheard' }, /id \d+ from spout "source".*"work".*exit code 7/],
  'untracked tuples': [{ spout: 'untracked' }, /Untracked tuples from spout "source" may have been lost/],
};
for (const [what, [params, pattern]] of Object.entries(LOSSES)) {
  everywhere(`the loss of ${what} ends the run`, async ({ failing }) => {
    const run = await failing('boltDies', { params });
    expect(run.error).toMatchObject({ code: 'FATAL', message: expect.stringMatching(pattern) });
    expect(run.values('finish')).toEqual([]);
  });
}

everywhere('onFailure lets a run go on without its untracked tuples', async ({ complete }) => {
  const failures = [];
  const run = await complete('boltDies', { params: { spout: 'untracked' }, onFailure: (lost) => failures.push(lost) });
  expect(failures).toMatchObject([{ kind: 'lost', component: 'work' }]);
  expect(run.values('finish')).toHaveLength(1);
});

everywhere('a spout that replaces another is given its checkpoint', async ({ complete }) => {
  const run = await complete('spoutDies');
  expect(run.values('restored')).toEqual([undefined, { next: 50 }]);
  expect(distinct(run.values('got'))).toEqual(range(100));
  expect(run.values('got').length).toBeLessThanOrEqual(110);
});

offHost('nothing is lost when every thread dies, some together', async ({ complete, threads }) => {
  const run = await complete('allDie', { messageTimeoutMs: Infinity });
  expect(distinct(run.values('got'))).toEqual(range(3000));
  expect(run.warnings.length).toBeGreaterThanOrEqual(threads);
});

everywhere('a spout that is replaced while paused stays paused', async ({ launch }) => {
  const run = await launch('paused');
  await run.app.deactivate();
  run.open('die');
  await run.noted('open', 2);
  await run.app.deactivate();
  expect(run.story('source')).toEqual(['open', 'activate', 'open']);
  await run.app.activate();
  expect(run.story('source')).toEqual(['open', 'activate', 'open', 'activate']);
});

everywhere('an open that fails in a restart is tried again', async ({ complete }) => {
  const run = await complete('failsToReopen');
  expect(run.values('ack')).toEqual([0]);
  expect(run.warnings).toEqual([expect.stringContaining('code 7'), expect.stringContaining('no connection')]);
});

everywhere('a death in finish cannot be made good', async ({ failing }) => {
  const { error } = await failing('diesInFinish');
  expect(error.message).toMatch(/"work".*exit code 0.*finishing/s);
});

for (const way of ['throws in a timer', 'rejects in a timer', 'throws in a timer set by a timer']) {
  offHost(`a bolt that ${way} is named`, async ({ failing }) => {
    const { error } = await failing('stray', { params: { way } });
    expect(error.message).toMatch(/^bolt "culprit" \(task \d\) had an un.*: astray/);
    expect(error.cause.stack).toContain('restarts.mjs');
  });
}

offHost('a stray rejection restarts a thread whose tasks allow it', async ({ launch }) => {
  const run = await launch('stray', { params: { way: 'drops a rejected promise', restartable: true } });
  await run.until(() => run.warnings.length > 0);
  await run.app.stop();
  expect(run.warnings).toEqual([expect.stringMatching(/"culprit".*unhandled rejection: astray/)]);
});
