// What the source emits, and what must therefore arrive.

import assert from 'node:assert/strict';
import { Prose } from '../harness/prose.js';
import { randomLetters, seededRandom } from '../subjects/shared/random.js';
import { addToChecksum, hashOf, type Report } from '../subjects/storm/probe.js';
import { countsWords, type Shape } from './shapes.js';

const TEXTS = 4096;
const LETTERS = 9;
const WORDS_PER_SENTENCE = 10;

/** Tuple n is its id, n, and text n modulo their number. */
export class Workload {
  readonly texts: readonly string[];
  /** The tuples that reach the last bolt for each that the source emits. */
  readonly fanOut: number;

  constructor(private readonly shape: Shape) {
    const random = seededRandom(1);
    const prose = new Prose({ vocabulary: 10_000, ornate: false });
    const sentence = () => Array.from({ length: WORDS_PER_SENTENCE }, () => prose.nextWord()).join(' ');
    this.texts = Array.from({ length: TEXTS }, countsWords(shape) ? sentence : () => randomLetters(LETTERS, random));
    this.fanOut = countsWords(shape) ? WORDS_PER_SENTENCE : 1;
  }

  describe(): string {
    return `Each tuple is an id and ${this.fanOut > 1 ? `a sentence of ${this.fanOut} words` : `${LETTERS} letters`}.`;
  }

  /** Throws unless the tasks' reports are those of exactly `emitted` tuples. */
  assertHandled(emitted: number, source: Report, sinks: readonly Report[]): void {
    const hashes = Int32Array.from(this.texts, (text) => text.split(' ').reduce((sum, word) => sum + hashOf(word), 0));
    let expected = 0;
    for (let id = 0; id < emitted; id++) expected = addToChecksum(expected, id, hashes[id % TEXTS]);
    assert.equal(source.emitted, emitted);
    assert.equal(total(sinks, 'finished'), emitted * this.fanOut, 'The wrong number of tuples arrived');
    assert.equal(total(sinks, 'checksum') | 0, expected, 'The wrong fields arrived');
    const acks = this.shape.acked ? emitted : 0;
    // The first n odd numbers add up to n squared.
    assert.deepEqual([source.finished, source.checksum], [acks, Math.imul(acks, acks)], 'The wrong ids were acked');
    if (countsWords(this.shape)) this.assertCounted(emitted, sinks);
  }

  private assertCounted(emitted: number, sinks: readonly Report[]): void {
    const expected = new Map<string, number>();
    for (const [index, text] of this.texts.slice(0, emitted).entries()) {
      const times = Math.ceil((emitted - index) / TEXTS);
      for (const word of text.split(' ')) expected.set(word, (expected.get(word) ?? 0) + times);
    }
    const counts = sinks.flatMap((sink) => sink.counts);
    assert.equal(counts.length, expected.size, 'A word is missing, or was counted by two tasks');
    assert.deepEqual(new Map(counts), expected);
  }
}

export function total(reports: readonly Report[], key: 'finished' | 'checksum'): number {
  return reports.reduce((sum, report) => sum + report[key], 0);
}
