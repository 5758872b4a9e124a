import { Topology } from 'waterspout';
import { kafkaSpout } from 'waterspout/kafka';
import { each } from '../support/scenario.mjs';

export default ({ port }) => {
  const topology = new Topology('silent', import.meta.url);
  const source = topology.spout('source', kafkaSpout({ brokers: [`127.0.0.1:${port}`], topics: ['t'], group: 'g' }));
  topology.bolt(
    'idle',
    each(source.shuffleGrouping(), () => {}, { parallelism: 8 }),
  );
  return topology;
};
