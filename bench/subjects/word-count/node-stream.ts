// node node-stream.js FILE: the stages of examples/word-count.ts as callback streams.

import { createReadStream } from 'node:fs';
import { Transform, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { printCounts } from './counts.js';

/** The default of 16 objects would pause a stage within most long lines. */
const highWaterMark = 1024;
const counts = new Map<string, number>();
let rest = '';

const toLines = new Transform({
  objectMode: true,
  transform(chunk: string, _encoding, done) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() as string;
    for (const line of lines) this.push(line);
    done();
  },
  flush: (done) => done(null, rest),
});

const toWords = new Transform({
  objectMode: true,
  highWaterMark,
  transform(line: string, _encoding, done) {
    for (const word of line.split(/\s+/)) if (word) this.push(word);
    done();
  },
});

const count = new Writable({
  objectMode: true,
  highWaterMark,
  write(word: string, _encoding, done) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
    done();
  },
});

await pipeline(createReadStream(process.argv[2], 'utf8'), toLines, toWords, count);
printCounts(counts);
