// A topology that prints the monotonic clock when its one tuple has reached a bolt on another thread.

import { Topology } from 'waterspout';

const topology = new Topology('first-tuple', import.meta.url);

const source = topology.spout('source', {
  output: { word: 'string' },
  open: () => ({
    nextTuple(out) {
      out.emit({ word: 'first' }, 1);
      out.end();
    },
  }),
});

topology.bolt('sink', {
  inputs: [source.shuffleGrouping()],
  open: () => ({ execute: ({ word }) => console.log(`${word} ${process.hrtime.bigint()}`) }),
});

export default topology;
