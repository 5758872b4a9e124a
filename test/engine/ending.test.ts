import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import ending from './ending.mjs';

const { everywhere } = testsOf(ending);

everywhere('finish follows the last input and every upstream finish, and close follows all', async ({ complete }) => {
  for (const count of [1000, 0]) {
    const run = await complete('sums', { params: { count } });
    expect(run.values('finish', 'total')).toEqual([4 * range(count).reduce((sum, n) => sum + n, 0)]);
    const events = run.notes.map(({ event }) => event);
    expect(events).toEqual([...Array(7).fill('finish'), ...Array(9).fill('close')]);
    expect(run.values('close')).not.toContain(false);
  }
});

everywhere('downstream waits for what finish settles later', async ({ complete }) => {
  const run = await complete('settlesInFinish');
  expect(run.values('finish')).toEqual([2]);
  expect(run.values('ack')).toEqual([0, 1]);
});

everywhere('a failure after the first finish rejects done, though the spout has fail', async ({ failing }) => {
  const run = await failing('settlesInFinish', { params: { fails: true } });
  expect(run.error).toMatchObject({ code: 'FATAL', message: expect.stringMatching(/too late.*finish/s) });
  expect(run.values('finish')).toEqual([]);
  expect(sorted(run.values('fail').map(({ id }) => id))).toEqual([0, 1]);
});

everywhere('an untracked input that is never settled is not lost in silence', async ({ failing }) => {
  const { error } = await failing('forgets', { messageTimeoutMs: 50 });
  expect(error.message).toMatch(/"forgetful".*never settled \{ n: 0 \}/);
});

const METHODS = { source: ['activate', 'nextTuple', 'ack', 'fail', 'close'], work: ['tick', 'finish', 'close'] };
for (const [component, methods] of Object.entries(METHODS)) {
  for (const method of methods) {
    everywhere(`a ${method} of "${component}" that throws or rejects ends the run`, async ({ failing }) => {
      const runs = await Promise.all(
        [false, true].map((later) => failing('throws', { params: { component, method, later } })),
      );
      for (const run of runs) {
        expect(run.error).toMatchObject({ code: 'FATAL', cause: { message: 'on purpose' } });
        expect(run.error.message).toMatch(new RegExp(`"${component}" \\(task \\d\\) failed in ${method}: on purpose`));
        expect(run.values('close')).toHaveLength(method === 'close' ? 1 : 2);
        expect(run.values('finish')).toHaveLength(method === 'close' ? 1 : 0);
      }
    });
  }
}

everywhere('end with an error stops every spout, drains, and fails with no finish', async ({ failing }) => {
  const run = await failing('endsBadly');
  expect(run.error).toMatchObject({ code: 'FATAL', message: expect.stringMatching(/"source".*disk on fire/) });
  expect(sorted(run.values('ack'))).toEqual(range(100));
  expect(run.story('total')).toEqual(['close']);
  await expect(run.app.stop()).rejects.toBe(run.error);
});
