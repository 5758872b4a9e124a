import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '../../harness/launch.js';
import { CACHE } from '../../harness/paths.js';
import { randomLetters, seededRandom } from '../../subjects/shared/random.js';
import { type Reading, weighSale } from '../../subjects/wide/records.js';

const KINDS = 5000;
const REPEATS = 200;
const NOTES = ['paid at the till', 'livré à côté de l’église', 'доставка до двери', '翌日配達を希望 🚚'];

/** A million records as JSON lines, three in four with text that is not ASCII. */
export class SalesFile {
  readonly path = join(CACHE, 'sales.jsonl');
  readonly lines = KINDS * REPEATS;
  private readonly weights = { lines: 0, jsonLines: 0 };

  prepare(): string {
    if (this.weights.lines === 0) this.write();
    return `${this.lines.toLocaleString('en')} records, most with text that is not ASCII. Processes are timed whole.`;
  }

  /** Runs Node with `args`, the reading and the file, and checks the totals that it prints. */
  async read(args: readonly string[], reading: Reading, copies = 1) {
    const finished = await launch([...args, reading, ...Array(copies).fill(this.path)]);
    const rows = finished.stdout.trim().split('\n');
    const totals = [0, 1].map((column) => rows.reduce((sum, row) => sum + Number(row.split(' ')[column]), 0));
    assert.deepEqual(totals, [this.lines * copies, this.weights[reading] * copies]);
    return finished;
  }

  private write(): void {
    const random = seededRandom(1);
    const lines = Array.from({ length: KINDS }, (_, id) => {
      const sale = { id, shop: randomLetters(4 + (id % 9), random), note: NOTES[id % 4], cents: id * 7, tags: ['web'] };
      const line = JSON.stringify(sale);
      this.weights.lines += line.length * REPEATS;
      this.weights.jsonLines += weighSale(sale) * REPEATS;
      return `${line}\n`;
    });
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(this.path, lines.join('').repeat(REPEATS));
  }
}
