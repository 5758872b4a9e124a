// A word count that prints each word's total whenever it rises. It needs no `finish`, so it also runs on Storm:
//   waterspout storm package examples/running-totals.ts book.txt --resource book.txt --workers 2

import { Topology } from 'waterspout';
import { lines } from 'waterspout/io';

const topology = new Topology('running-totals', import.meta.url);

const text = topology.spout('text', lines(process.argv.slice(2), { parallelism: 'auto' }));

const words = topology.bolt('split', {
  inputs: [text.shuffleGrouping()],
  output: { word: 'string' },
  parallelism: 'auto',
  restartable: true,
  open: () => ({
    execute({ line }, out) {
      for (const word of line.split(/\s+/)) if (word) out.emit({ word });
    },
  }),
});

topology.bolt('count', {
  inputs: [words.fieldsGrouping('word')],
  parallelism: 'auto',
  open(context) {
    const counts = context.state<number>();
    return {
      execute({ word }) {
        const count = (counts.get(word) ?? 0) + 1;
        counts.set(word, count);
        console.log(`${count}\t${word}`);
      },
    };
  },
});

export default topology;
