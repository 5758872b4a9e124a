import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CACHE } from './paths.js';
import { Prose, type ProseStyle } from './prose.js';

const TEXT_BYTES = 100e6;

/** A cached file of generated text, `copies` times 100 MB long, and the counts of its words. */
export class Corpus {
  readonly path: string;
  words = 0;
  private expectedLines: string[] = [];

  constructor(
    private readonly style: ProseStyle,
    private readonly copies = 1,
  ) {
    const generator = readFileSync(new URL('prose.ts', import.meta.url));
    const version = createHash('sha256').update(generator).update(JSON.stringify(style)).digest('hex').slice(0, 8);
    this.path = join(CACHE, `text-${version}-${copies}.txt`);
  }

  /** Generates the file unless it is there, and describes it. */
  async prepare(): Promise<string> {
    const countsPath = `${this.path}.json`;
    // The counts are written last, so a file that was cut short is made again.
    if (!existsSync(countsPath) || !existsSync(this.path)) writeFileSync(countsPath, await this.generate());
    const counts: [string, number][] = JSON.parse(readFileSync(countsPath, 'utf8'));
    this.words = counts.reduce((sum, [, count]) => sum + count, 0);
    this.expectedLines = ['', ...counts.map(([word, count]) => `${count}\t${word}`)].sort();
    return `${this.words.toLocaleString('en')} words, of which ${counts.length.toLocaleString('en')} are distinct.`;
  }

  /** Throws unless `output` is a line of count, tab and word for every word, in any order, and nothing else. */
  assertCounted(output: string): void {
    const lines = output.split('\n').sort();
    assert.equal(lines.length, this.expectedLines.length, 'The output has the wrong number of lines');
    for (const [index, line] of lines.entries()) assert.equal(line, this.expectedLines[index]);
  }

  private async generate(): Promise<string> {
    const prose = new Prose(this.style);
    const text = Buffer.alloc(TEXT_BYTES + 64 * 1024);
    let length = 0;
    while (length < TEXT_BYTES) length += text.write(prose.nextLine(), length);
    mkdirSync(CACHE, { recursive: true });
    await writeFile(this.path, Array(this.copies).fill(text.subarray(0, length)));
    return JSON.stringify([...prose.counts].map(([word, count]) => [word, count * this.copies]));
  }
}
