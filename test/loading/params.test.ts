import { expect, test } from 'vitest';
import { project, waterspoutRun } from '../cli/processes.js';
import { IMPORTS } from './sources.js';

const SOURCE = `${IMPORTS}
export default ({ factor, unit }) => {
  const topology = new Topology('scale', import.meta.url, { params: { factor: 2, unit: 'm' } });
  const numbers = topology.spout('numbers', fromIterable({ n: 'number' }, () => [{ n: 3 }]));
  topology.bolt('scale', {
    inputs: [numbers.shuffleGrouping()],
    open: () => ({ execute: ({ n }) => console.log(n * factor + unit) }),
  });
  return topology;
};`;

test.each(['0', '1'])("an exported function gets the topology's default params, with %s threads", async (threads) => {
  const module = project({ 'scale.mjs': SOURCE })('scale.mjs');
  const { ended } = waterspoutRun(module, '--threads', threads, '--param', 'unit=km');
  expect(await ended).toMatchObject({ code: 0, stdout: '6km\n' });
});
