import { expect, test } from 'vitest';
import { node, project } from '../cli/processes.js';

// The timer is unreferenced, so only the run itself keeps the script alive until the tuple comes.
const TOPOLOGY = `
import { Topology } from 'waterspout';
const topology = new Topology('idle', import.meta.url);
const late = topology.spout('late', {
  output: { text: 'string' },
  open(_context, out) {
    setTimeout(() => out.emit({ text: 'arrived' }, null), 700).unref();
    return {};
  },
});
topology.bolt('print', { inputs: [late.shuffleGrouping()], open: () => ({ execute: ({ text }) => console.log(text) }) });
export default topology;
`;

const HOST = `
import { start } from 'waterspout';
import topology from './idle.mjs';
const app = await start(topology, { threads: Number(process.argv[2]) });
process.once('SIGUSR2', () => app.stop().then(() => console.log('stopped')));
`;

test.each([0, 2])('an idle script lives until stop, then exits by itself (%i threads)', async (threads) => {
  const run = node([project({ 'idle.mjs': TOPOLOGY, 'main.mjs': HOST })('main.mjs'), String(threads)]);
  await run.untilPrinted('stdout', 'arrived');
  run.child.kill('SIGUSR2');
  expect(await run.ended).toMatchObject({ code: 0, stdout: 'arrived\nstopped\n', stderr: '' });
});
