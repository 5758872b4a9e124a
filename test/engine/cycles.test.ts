import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import cycles from './cycles.mjs';

const { everywhere } = testsOf(cycles);

for (const tracked of [true, false]) {
  everywhere(
    `a cycle of ${tracked ? '' : 'un'}tracked tuples that backs up does not deadlock`,
    async ({ complete }) => {
      const run = await complete('pingPong', { params: { count: 3000, tracked } });
      expect((await run.app.metrics()).components).toMatchObject({
        source: { acked: tracked ? 3000 : 0 },
        ping: { acked: 3000 * (1 + 4 + 16) },
        pong: { acked: 3000 * (2 + 8 + 32) },
      });
    },
  );
}

everywhere('a tree stays one tree however often it goes round', async ({ complete }) => {
  const run = await complete('countdown');
  expect(run.values('ack')).toEqual([0]);
  expect(run.values('fail')).toMatchObject([{ id: 1, message: 'not whole' }]);
});

everywhere('a cycle finishes as one, before what follows it', async ({ complete }) => {
  const run = await complete('finishing');
  expect(run.values('finish')).toHaveLength(5);
  expect(run.story('last')).toEqual(['got', 'got', 'got', 'got', 'finish']);
});

everywhere('awaiting ready within a cycle does not deadlock', async ({ complete }) => {
  const run = await complete('patient');
  expect(run.values('ack')).toHaveLength(4);
});

everywhere('a cycle that only grows ends the run at maxOverflowBytes', async ({ failing }) => {
  const { error } = await failing('explosion', { maxOverflowBytes: 100_000 });
  expect(error.message).toMatch(/"loop".*cycle.*maxOverflowBytes/);
  expect(error.cause.code).toBe('OVERFLOW');
});
