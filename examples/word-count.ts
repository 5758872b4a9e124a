// waterspout run examples/word-count.ts [FILE…]    '-' is standard input. With no file, it counts sample.txt.
import { fileURLToPath } from 'node:url';
import { Topology } from 'waterspout';
import { lines } from 'waterspout/io';

const files = process.argv.slice(2);
if (files.length === 0) files.push(fileURLToPath(new URL('sample.txt', import.meta.url)));

const topology = new Topology('word-count', import.meta.url);

const text = topology.spout('text', lines(files, { parallelism: 'auto' }));

const words = topology.bolt('split', {
  inputs: [text.localOrShuffleGrouping()],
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
      execute: ({ word }) => counts.set(word, (counts.get(word) ?? 0) + 1),
      finish() {
        for (const [word, count] of counts) console.log(`${count}\t${word}`);
      },
    };
  },
});

export default topology;
