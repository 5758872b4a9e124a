// The host calls a bolt in a worker, which sends the sample back.

import { start, Topology } from 'waterspout';
import { SAMPLE_FIELDS } from '../shared/samples.js';
import { Rally, type RallyParams } from './rally.js';

const topology = new Topology('rally', import.meta.url);
const requests = topology.input('requests', { output: SAMPLE_FIELDS });
const replies = topology.bolt('far', {
  inputs: [requests.shuffleGrouping()],
  output: SAMPLE_FIELDS,
  open: () => ({ execute: (sample, out) => out.emit(sample) }),
});
const rpc = topology.rpc('echo', requests, replies);
export default topology;

export async function measure(params: RallyParams) {
  const app = await start(topology, { workers: 1, threads: 1 });
  const rally = new Rally(params);
  while (rally.returned((await app.call(rpc, rally.serve()))[0]));
  await app.stop();
  return rally.readings();
}
