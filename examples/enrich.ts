// Adds each customer's country to a stream of orders, from an HTTP service that takes 100 ms to answer.
// Shows an async bolt with `concurrency`, `retry`, and dead letters.

import { Topology } from 'waterspout';
import { fromIterable } from 'waterspout/io';
import { startDirectory } from './support/directory.js';

const topology = new Topology('enrich', import.meta.url);

const sampleOrders = () => Array.from({ length: 500 }, (_, index) => ({ order: 1001 + index, customer: 1 + index }));

const orders = topology.spout(
  'orders',
  fromIterable({ order: 'int32', customer: 'int32' }, sampleOrders, { retry: { attempts: 3, backoffMs: 50 } }),
);

const enriched = topology.bolt('look-up', {
  inputs: [orders.shuffleGrouping()],
  output: { order: 'int32', country: 'string' },
  // One request at a time would take nearly a minute.
  concurrency: 50,
  restartable: true,
  async open({ signal }) {
    const directory = await startDirectory();
    return {
      async execute({ order, customer }, out) {
        const response = await fetch(`${directory.url}/customers/${customer}`, { signal });
        const body = await response.text();
        if (!response.ok) throw new Error(`the directory answered ${response.status}`);
        out.emit({ order, country: JSON.parse(body).country });
      },
      close: () => directory.close(),
    };
  },
});

topology.bolt('print', {
  inputs: [enriched.localOrShuffleGrouping()],
  restartable: true,
  open: () => ({ execute: ({ order, country }) => console.log(`${order}\t${country}`) }),
});

topology.bolt('give-up', {
  inputs: [orders.deadLetters.globalGrouping()],
  restartable: true,
  open: () => ({
    execute: ({ tuple, failure }) =>
      console.log(`${tuple.order}\tgiven up after ${failure.attempt} attempts: ${failure.message}`),
  }),
});

export default topology;
