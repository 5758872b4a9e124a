import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { range } from '../support/scenario.mjs';
import state from './state.mjs';

const { everywhere } = testsOf(state);

everywhere('state has one entry for each key, of whatever kind', async ({ complete }) => {
  const run = await complete('counts');
  const entries = (count, total) => Array(count).fill([expect.any(String), total]);
  expect(run.values('entry', 'text').sort()).toEqual(range(10).map((n) => [`key ${n}`, 12]));
  expect(run.values('entry', 'bytes')).toEqual(entries(4, 30));
  expect(run.values('entry', 'left')).toEqual(entries(3, 40));
  expect(run.values('entry', 'list').map(([, total]) => total)).toEqual([24, 24, 24, 24, 24]);
});

everywhere("keyOf reads each input's own field", async ({ complete }) => {
  const run = await complete('twoInputs');
  expect(run.values('entry').sort()).toEqual(range(5).map((key) => [key, 2]));
});

everywhere('state is refused where a key could be split or lost', async ({ complete, failing }) => {
  const refusals = [
    ['partialKeyGrouping', { parallelism: 2 }, /"stateful".*fieldsGrouping/],
    ['shuffleGrouping', { parallelism: 'auto' }, /"stateful".*'auto'.*fieldsGrouping/],
    ['fieldsGrouping', { restartable: true }, /"stateful" is restartable/],
  ];
  for (const [grouping, definition, pattern] of refusals) {
    const { error } = await failing('unsafe', { params: { grouping, definition } });
    expect(error).toMatchObject({ code: 'INVALID_TOPOLOGY', message: expect.stringMatching(pattern) });
  }
  await complete('unsafe', { params: { grouping: 'partialKeyGrouping' } });
  const params = { grouping: 'shuffleGrouping', definition: { parallelism: 'auto' } };
  await complete('unsafe', { params, parallelism: { stateful: 1 } });
});
