// From a key to one of eight tasks.

import assert from 'node:assert/strict';
import { crc32 } from 'node:zlib';
import { PartialKey, RoundRobin } from '../../../src/grouping/choosers.js';
import { HASH_SEED, hashString, keyGroupOf } from '../../../src/grouping/hash.js';
import { KEY_GROUPS } from '../../../src/topology/plan.js';
import { microRate } from '../shared/micro-rate.js';
import { randomLetters, seededRandom } from '../shared/random.js';

export interface ChooserParams {
  readonly chooser: keyof typeof CHOOSERS;
  readonly characters: number;
}

const TASKS = 8;
const KEYS = 8192;

const owners = new Uint16Array(KEY_GROUPS).map((_, group) => group % TASKS);
const turns = new RoundRobin(TASKS, 0);
const partialKey = new PartialKey(TASKS);

const CHOOSERS = {
  shuffle: () => turns.next(),
  fields: (key) => owners[keyGroupOf(hashString(HASH_SEED, key))],
  partialKey: (key) => partialKey.next(hashString(HASH_SEED, key)),
  crc32: (key) => crc32(key) % TASKS,
  javaHashCode(key) {
    let hash = 0;
    for (let i = 0; i < key.length; i++) hash = (Math.imul(hash, 31) + key.charCodeAt(i)) | 0;
    return (hash >>> 0) % TASKS;
  },
} satisfies Record<string, (key: string) => number>;

export function measure({ chooser, characters }: ChooserParams) {
  const choose = CHOOSERS[chooser];
  const random = seededRandom(1);
  const keys = Array.from({ length: KEYS }, () => randomLetters(characters, random));
  const loads = new Float64Array(TASKS);
  const { rate, handled } = microRate(KEYS, () => {
    for (const key of keys) loads[choose(key)]++;
  });
  const total = loads.reduce((sum, load) => sum + load);
  assert.equal(total, handled, 'A key went to no task');
  assert.ok(Math.max(...loads) < (1.15 * total) / TASKS, `The loads are uneven: ${loads}`);
  return { rate };
}
