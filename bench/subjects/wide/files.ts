// waterspout run files.js READING FILE…: each task prints how many lines it saw, and their weight.

import { type Subscription, Topology } from 'waterspout';
import { jsonLines, lines } from 'waterspout/io';
import { weighSale } from './records.js';

const [reading, ...paths] = process.argv.slice(2);
const topology = new Topology('files', import.meta.url);
const options = { parallelism: 'auto' } as const;

function addSink<T>(input: Subscription<T>, weigh: (tuple: T) => number): void {
  topology.bolt('weigh', {
    ...options,
    inputs: [input],
    open() {
      const totals = { count: 0, weight: 0 };
      return {
        execute(tuple) {
          totals.count++;
          totals.weight += weigh(tuple as T);
        },
        finish: () => console.log(totals.count, totals.weight),
      };
    },
  });
}

if (reading === 'lines') {
  addSink(topology.spout('text', lines(paths, options)).localOrShuffleGrouping(), ({ line }) => line.length);
} else {
  const sales = jsonLines(paths, { shop: 'string', note: 'string', cents: 'int32' }, options);
  addSink(topology.spout('sales', sales).localOrShuffleGrouping(), weighSale);
}

export default topology;
