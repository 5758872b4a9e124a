import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { TIMEOUT_MS } from '../support/run.js';
import pause from './pause.mjs';

const { everywhere } = testsOf(pause);
const grow = (run, timeoutMs = 20_000) => run.app.rebalance({ parallelism: { work: 2 } }, { timeoutMs });

for (const way of ['in the background', 'large']) {
  everywhere(`all that an early tick emits and settles counts, if it is ${way}`, async ({ launch }) => {
    const run = await launch('window', { params: { way }, maxOverflowBytes: 2 ** 21 });
    await run.executed('work', 100);
    await grow(run);
    await run.app.stop();
    expect(await run.counts('sink')).toMatchObject({ executed: 100 });
    expect([run.values('ack').length, run.warnings]).toEqual([100, []]);
  });
}

everywhere('the drain does not wait for a spout that stays, and waits for room in fail', async ({ launch }) => {
  const run = await launch('replayed');
  await run.noted('busy');
  await grow(run);
  await run.noted('ack');
  expect(await run.counts('source')).toMatchObject({ emitted: 2, failed: 1 });
});

everywhere('no tree times out in the pause', async ({ launch }) => {
  const run = await launch('slowOpen', { messageTimeoutMs: TIMEOUT_MS, params: { pauseMs: 1.5 * TIMEOUT_MS } });
  await run.executed('window', 100);
  run.open('trouble');
  await grow(run);
  await run.until(() => run.values('ack').length + run.values('fail').length === 100);
  expect(run.values('fail')).toEqual([]);
});

everywhere('a tree can still time out in the drain, which may be waiting for that', async ({ launch }) => {
  const run = await launch('stubborn', { messageTimeoutMs: TIMEOUT_MS });
  await run.noted('busy');
  await grow(run);
  await run.noted('fail');
  expect(run.values('fail')).toMatchObject([{ kind: 'timeout' }]);
});

everywhere('a spout that cannot open again makes the change fatal, and not merely refused', async ({ launch }) => {
  const run = await launch('neverAgain');
  run.open('trouble');
  const errors = await Promise.all([grow(run), run.app.done].map(rejectionOf));
  expect(errors).toMatchObject(Array(2).fill({ code: 'FATAL', message: expect.stringContaining('No source') }));
});

everywhere('the timer of a bolt that is called off as it opens does not end its thread', async ({ launch }) => {
  const run = await launch('timer');
  const refusal = rejectionOf(grow(run, 1500));
  await run.until(() => run.warnings.some((warning) => warning.includes('to no effect')));
  run.open('go on');
  expect((await refusal).code).toBe('TIMEOUT');
  await run.app.stop();
});

everywhere('lines moves though a file that it has been through is gone', async ({ prepare }) => {
  const run = prepare('files');
  writeFileSync(join(run.folder, 'first'), 'quick\n');
  writeFileSync(join(run.folder, 'second'), 'slow\n'.repeat(5000));
  await run.start();
  await run.until(async () => (await run.counts('source')).acked > 1);
  rmSync(join(run.folder, 'first'));
  await grow(run);
  run.open('go on');
  await run.executed('work', 5001);
  await run.noted('end');
  rmSync(join(run.folder, 'second'));
  await run.app.rebalance({ parallelism: { work: 3 } });
  await run.app.stop();
  expect(await run.counts('work')).toMatchObject({ executed: 5001 });
});
