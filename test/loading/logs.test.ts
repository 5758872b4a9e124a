import { expect, test } from 'vitest';
import { node, project } from '../cli/processes.js';
import { IMPORTS } from './sources.js';

const SOURCE = `${IMPORTS}
const topology = new Topology('chatty', import.meta.url);
topology.spout('talker', {
  open({ log }, out) {
    for (const level of ['debug', 'info', 'warn', 'error']) log[level]({ n: 1 }, '100%d');
    return { nextTuple: () => out.end() };
  },
});
export default topology;`;

test.each(['{ threads: 0 }', '{ threads: 1 }', '{ workers: 1 }'])(
  'with no logger, warnings and errors alone are printed, with %s',
  async (options) => {
    const main = `${IMPORTS} import topology from './chatty.mjs'; await (await start(topology, ${options})).done;`;
    const path = project({ 'chatty.mjs': SOURCE, 'main.mjs': main });
    expect(await node([path('main.mjs')]).ended).toMatchObject({
      code: 0,
      stdout: '',
      stderr: "warn: 100%d component='talker' task=1 n=1\nerror: 100%d component='talker' task=1 n=1\n",
    });
  },
);
