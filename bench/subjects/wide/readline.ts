// node readline.js READING FILE… prints what files.ts does.

import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { weighSale } from './records.js';

const [reading, ...paths] = process.argv.slice(2);
const totals = { count: 0, weight: 0 };

function add(line: string): void {
  totals.count++;
  totals.weight += reading === 'lines' ? line.length : weighSale(JSON.parse(line));
}

for (const path of paths) {
  await once(createInterface({ input: createReadStream(path), crlfDelay: Infinity }).on('line', add), 'close');
}
console.log(totals.count, totals.weight);
