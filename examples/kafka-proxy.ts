// Reads orders from a topic, and routes each to its region's topic. One that cannot be routed goes to a dead-letter topic.
// Shows `kafkaSpout`, `kafkaBolt`, `retry` and dead letters.
//
//   waterspout run examples/kafka-proxy.ts --param brokers=HOST:PORT [--param topic=orders] [--param instance=NAME]
//
// For the topic `orders`, it writes to orders-eu, orders-us, orders-asia and orders-dead, which must exist.

import { Topology } from 'waterspout';
import { kafkaBolt, kafkaSpout } from 'waterspout/kafka';
import { regionOf } from './support/orders.js';

export default function proxy({ brokers, topic = 'orders', instance }: Record<string, string>): Topology {
  const topology = new Topology('kafka-proxy', import.meta.url);

  const orders = topology.spout(
    'orders',
    kafkaSpout({ brokers, topics: topic, group: `${topic}-proxy`, instanceId: instance, retry: { attempts: 3 } }),
  );

  // Grouping by key at each step keeps a customer's orders in order, on any number of threads.
  const routed = topology.bolt('route', {
    inputs: [orders.fieldsGrouping('key')],
    output: { region: 'string', key: 'bytes?', value: 'bytes?' },
    parallelism: 'auto',
    restartable: true,
    open: () => ({ execute: ({ key, value }, out) => out.emit({ region: regionOf(value), key, value }) }),
  });

  topology.bolt(
    'write',
    kafkaBolt({
      inputs: [routed.fieldsGrouping('key')],
      parallelism: 'auto',
      brokers,
      topic: ({ region }) => `${topic}-${region}`,
      key: ({ key }) => key,
      value: ({ value }) => value,
    }),
  );

  topology.bolt(
    'give-up',
    kafkaBolt({
      inputs: [orders.deadLetters.globalGrouping()],
      brokers,
      topic: `${topic}-dead`,
      key: ({ tuple }) => tuple.key,
      value: ({ tuple }) => tuple.value,
      headers: ({ tuple, failure }) => [
        ...tuple.headers,
        ['source', `${tuple.topic}-${tuple.partition}@${tuple.offset}`],
        // A message may quote half a character, which UTF-8 cannot hold.
        ['failure', Buffer.from(failure.message)],
      ],
    }),
  );

  return topology;
}
