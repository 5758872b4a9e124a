import { Topology } from 'waterspout';
import { each, raise } from '../support/scenario.mjs';

const TEXT = { text: 'string' };
const topology = new Topology('dying', import.meta.url);
const input = topology.input('requests', { output: TEXT });
const die = () => new Promise(() => setImmediate(() => raise('the password is hunter2')));
topology.rpc(
  'die',
  input,
  topology.bolt('die', each(input.shuffleGrouping(), die, { output: TEXT, restartable: true })),
);

export default topology;
