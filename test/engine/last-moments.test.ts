import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import lastMoments from './last-moments.mjs';

const { everywhere, onThreads } = testsOf(lastMoments);

everywhere('an item of an async iterable that comes during finish fails no stop', async ({ launch }) => {
  const run = await launch('lateItem');
  await run.noted('got');
  await run.app.stop();
  expect(await run.counts('report')).toMatchObject({ executed: 1 });
});

everywhere('a bolt does not tick while one downstream is in finish', async ({ complete }) => {
  const run = await complete('lateTick');
  expect(await run.counts('window')).toMatchObject({ executed: 1, emitted: 0 });
});

everywhere('during a stop, fail gets the room that it waits for', async ({ launch }) => {
  const run = await launch('lateFail');
  await run.noted('got');
  await run.app.stop({ timeoutMs: 20_000 });
  expect(run.values('ack')).toEqual([0]);
});

everywhere('but a loop in nextTuple does not', async ({ launch }) => {
  const run = await launch('endlessLoop');
  await run.until(async () => (await run.counts('source')).failed > 20);
  await expect(run.app.stop({ timeoutMs: 20_000 })).resolves.toBeUndefined();
});

everywhere('a death spares the dead letters that could not have reached its thread', async ({ launch }) => {
  const run = await launch('letterAndDeath');
  await run.until(async () => (await run.counts('source')).failed >= 2);
  run.open('stored');
  await run.app.done;
  expect(run.values('stored')).toEqual([0, 1]);
});

onThreads(1, 'a slow start says that an output is waiting for it', async ({ prepare }) => {
  const run = prepare('unheardOutput');
  const started = run.start();
  await run.until(() => run.warnings.length > 0);
  run.open('go on');
  await started;
  expect(run.warnings).toEqual([expect.stringMatching(/"results" has tuples.*out.ready/)]);
});
