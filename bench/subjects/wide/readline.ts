// node readline.js READING FILE prints what files.ts does.

import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { weighSale } from './records.js';

const [reading, path] = process.argv.slice(2);
const totals = { count: 0, weight: 0 };

createInterface({ input: createReadStream(path), crlfDelay: Infinity })
  .on('line', (line) => {
    totals.count++;
    totals.weight += reading === 'lines' ? line.length : weighSale(JSON.parse(line));
  })
  .on('close', () => console.log(totals.count, totals.weight));
