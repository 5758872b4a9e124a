// node plain-loop.js FILE: the splitting and counting of examples/word-count.ts, with nothing around them.

import { openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { printCounts } from './counts.js';

const counts = new Map<string, number>();

function countLine(line: string): void {
  for (const word of line.split(/\s+/)) if (word) counts.set(word, (counts.get(word) ?? 0) + 1);
}

const file = openSync(process.argv[2], 'r');
const chunk = Buffer.allocUnsafe(16 * 1024);
const decoder = new StringDecoder();
let rest = '';
for (let length = readSync(file, chunk); length > 0; length = readSync(file, chunk)) {
  const lines = (rest + decoder.write(chunk.subarray(0, length))).split('\n');
  rest = lines.pop() as string;
  for (const line of lines) countLine(line);
}
countLine(rest);
printCounts(counts);
