// The tuples that subjects move, and the checksum that shows that all arrived.

import assert from 'node:assert/strict';
import { randomLetters, seededRandom } from './random.js';

export const SAMPLE_FIELDS = { name: 'string', id: 'number', level: 'number' } as const;

export interface Sample {
  readonly name: string;
  readonly id: number;
  readonly level: number;
}

export interface Workload {
  /** Of `name`. Default 6. */
  readonly characters?: number;
  /** Of `burn`, for each tuple. Default 0. */
  readonly rounds?: number;
}

const NAMES = 1024;

/** Gives a fresh object for each id. */
export function sampleMaker({ characters = 6 }: Workload): (id: number) => Sample {
  const random = seededRandom(characters);
  const names = Array.from({ length: NAMES }, () => randomLetters(characters, random));
  return (id) => ({ name: names[id & (NAMES - 1)], id, level: id + 0.25 });
}

/** Reads one character of the name, another from tuple to tuple: reading all would cost more than moving them. */
function digestOf({ name, id, level }: Sample): number {
  const character = name.charCodeAt((((id >> 10) & 0xff) * name.length) >> 8);
  return Math.imul(character + name.length, id | 1) ^ (level * 4);
}

/** A fixed amount of work, which a wait on the clock would not be for a thread that shares its core. */
export function burn(value: number, rounds: number): number {
  for (let round = 0; round < rounds; round++) value = (Math.imul(value, 0x2c9277b5) + 0x2c564b05) | 0;
  return value;
}

export interface Totals {
  readonly count: number;
  readonly checksum: number;
}

/** What one receiver has seen. Checksums add up, so neither the order nor the split between receivers matters. */
export class Tally implements Totals {
  count = 0;
  checksum = 0;
  private readonly rounds: number;

  constructor({ rounds = 0 }: Workload) {
    this.rounds = rounds;
  }

  add(sample: Sample): void {
    this.count++;
    this.checksum = (this.checksum + burn(digestOf(sample), this.rounds)) | 0;
  }
}

/** Throws unless the receivers, between them, saw the ids below `sent` once each and did the work for each. */
export function assertAllArrived(workload: Workload, sent: number, receivers: readonly Totals[]): void {
  const sampleOf = sampleMaker(workload);
  let digests = 0;
  for (let id = 0; id < sent; id++) digests = (digests + digestOf(sampleOf(id))) | 0;
  // `burn` is a·x + c, so the sum of its results follows from the sum of its inputs, without doing the work again.
  const { rounds = 0 } = workload;
  const checksum = (burn(digests, rounds) + Math.imul(sent - 1, burn(0, rounds))) | 0;
  const sumOf = (key: keyof Totals) => receivers.reduce((sum, totals) => sum + totals[key], 0);
  assert.ok(sent > 0, 'Nothing was sent');
  assert.deepEqual({ count: sumOf('count'), checksum: sumOf('checksum') | 0 }, { count: sent, checksum });
}
