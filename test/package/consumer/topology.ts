import { threadId } from 'node:worker_threads';
import { Topology } from 'waterspout';
import { fromIterable } from 'waterspout/io';
import type {} from 'waterspout/testing';

const topology = new Topology('sum', import.meta.url);

const numbers = topology.spout(
  'numbers',
  fromIterable({ value: 'number' }, () => Array.from({ length: 1000 }, (_, index) => ({ value: index + 1 }))),
);

topology.bolt('sum', {
  inputs: [numbers.allGrouping()],
  parallelism: 2,
  open() {
    let sum = 0;
    return {
      execute({ value }) {
        sum += value;
      },
      finish: () => console.log(JSON.stringify({ sum, threadId })),
    };
  },
});

// @ts-expect-error: the stream has no such field. Were the types missing, this would pass as `any`.
export const mistake = () => numbers.fieldsGrouping('absent');

export default topology;
