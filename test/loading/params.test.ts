import { expect, test } from 'vitest';
import { node, project, waterspoutRun } from '../cli/processes.js';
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

function startBuilt(parameters, options) {
  const path = project({
    'scale.mjs': SOURCE.replace('({ factor, unit }) => {', parameters),
    'main.mjs': `${IMPORTS} import build from './scale.mjs';
      const params = { factor: 5, unit: 'km' };
      await (await start(build(params), ${options})).done;`,
  });
  return node([path('main.mjs')]).ended;
}

test.each([
  ['({ factor, unit }) => {', '{ threads: 1 }'],
  ['({ factor, unit } = {}) => {', '{ threads: 1 }'],
  ['params => { const { factor, unit } = Object() && params;', '{ workers: 1 }'],
])('%s is refused if start is not told its params, though the graph is the same: %s', async (parameters, options) => {
  expect(await startBuilt(parameters, options)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('Write start(build(params), { params })'),
  });
});

test.each([
  ['({ factor, unit }) => {', '{ threads: 1, params }'],
  ["() => { const [factor, unit] = [5, 'km'];", '{ threads: 1 }'],
])('%s starts with %s', async (parameters, options) => {
  expect(await startBuilt(parameters, options)).toMatchObject({ code: 0, stdout: '15km\n' });
});
