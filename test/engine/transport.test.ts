import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { range } from '../support/scenario.mjs';
import transport from './transport.mjs';

const { everywhere, onThreads } = testsOf(transport);

everywhere('a lone tuple and its ack wait for no batch and no flush timer', async ({ launch }) => {
  const run = await launch('lone', { transport: { batchBytes: 2 ** 24, flushIntervalMs: 3_600_000 } });
  await run.noted('ack', 5);
  expect(run.values('ack')).toEqual(range(5));
});

for (const settings of [
  { batchBytes: 256, flushIntervalMs: 0 },
  { batchBytes: 2 ** 24, bufferBytes: 16_384 },
  { sendThreads: 2, receiveThreads: 2 },
]) {
  onThreads(1, `tuples cross between workers whole with ${JSON.stringify(settings)}`, async ({ complete }) => {
    const run = await complete('mixed', { workers: 2, transport: settings, params: { count: 3000 } });
    expect(run.values('wrong')).toEqual([]);
    expect(await run.counts('source')).toMatchObject({ acked: 3000, failed: 0 });
  });
}
