// The kinds of tuple that the suite moves, and the check that they all arrived as they were.

import assert from 'node:assert/strict';
import { Builder, ByteBuffer } from 'flatbuffers';
import { type Fields, flatbuffer, value } from 'waterspout';
import { Reading } from '../../../test/codec/fixtures/reading.js';
import { randomLetters, seededRandom } from '../shared/random.js';
import type { Totals } from '../shared/samples.js';

export type Item = { id: number } & Record<string, unknown>;

interface Payload {
  /** Beside `id`. */
  readonly fields: Fields;
  make(index: number): object;
  readonly isLarge?: boolean;
  /** What a receiver must do to use a tuple that came by `postMessage`. */
  revive?(item: Item): Item;
  /** A received tuple in a form that can be compared. */
  plain?(item: Item): object;
}

const KIB = 2 ** 10;
const MIB = 2 ** 20;
const word = (seed: number, length = 3 + (seed % 9)) => randomLetters(length, seededRandom(seed));
const shifted = (text: string, by: number) => String.fromCodePoint(...[...text].map((one) => one.charCodeAt(0) + by));
/** As a parser would give it: flat strings, and objects with hidden classes. */
const parsed = (data: object): object => JSON.parse(JSON.stringify(data));
const COLUMNS = [
  ['string', word],
  ['number', (seed: number) => seed / 8],
  ['int32', (seed: number) => seed],
  ['string', (seed: number) => word(seed, 24)],
  ['boolean', (seed: number) => seed % 3 === 0],
] as const;
const columns = <T>(cellOf: (column: (typeof COLUMNS)[number], index: number) => T) =>
  Object.fromEntries(Array.from({ length: 49 }, (_, index) => [`column${index}`, cellOf(COLUMNS[index % 5], index)]));

const bytesOf = (lengthOf: (index: number) => number): Payload => ({
  fields: { blob: 'bytes' },
  make: (n) => ({ blob: Buffer.alloc(lengthOf(n), word(n)) }),
  isLarge: true,
});

export const PAYLOADS = {
  usual: { fields: { name: 'string', level: 'number' }, make: (n) => ({ name: word(n), level: n + 0.25 }) },
  'one integer': { fields: {}, make: () => ({}) },
  '50 fields': { fields: columns(([type]) => type), make: (n) => parsed(columns(([, cell], at) => cell(n + at))) },
  'non-ASCII text': {
    fields: { name: 'string', text: 'string' },
    make: (n) => parsed({ name: shifted(word(n), 0x3cf), text: `${shifted(word(n, 40), 0x4e00)} ${word(n)} 🌊` }),
  },
  'bigint, bytes and null': {
    fields: { big: 'bigint', digest: 'bytes', note: 'string?' },
    make: (n) => ({ big: BigInt(n) << 50n, digest: new TextEncoder().encode(word(n, 32)), note: n % 2 ? 'a' : null }),
  },
  'a nested value': {
    fields: { order: value() },
    make(n) {
      const lines = Array.from({ length: 1 + (n % 4) }, (_, at) => ({ sku: word(n + at), count: at, price: n / 4 }));
      return parsed({ order: { user: { name: word(n), isNew: n % 2 === 0 }, lines, tags: ['new', word(n, 16)] } });
    },
  },
  'a value whose keys vary': {
    fields: { bag: value() },
    make: (n) => ({
      bag: { [word(n)]: new Date(n), [word(n + 1)]: new Map([[word(n + 2), n]]), [word(n + 3)]: [n, null, 'a'] },
    }),
  },
  'a FlatBuffers table': {
    fields: { reading: flatbuffer(Reading) },
    make(n) {
      const builder = new Builder(64);
      builder.finish(Reading.createReading(builder, builder.createString(word(n)), n / 4));
      return { reading: builder.asUint8Array().slice() };
    },
    revive: ({ id, reading }) => ({ id, reading: Reading.getRootAsReading(new ByteBuffer(reading as Uint8Array)) }),
    plain: ({ id, reading }) => [id, (reading as Reading).sensor(), (reading as Reading).celsius()],
  },
  '16 KiB of bytes': bytesOf(() => 16 * KIB),
  '64 KiB of bytes': bytesOf(() => 64 * KIB),
  '100 KB to 2 MB of bytes': bytesOf((n) => 100_000 + ((n * 1_361_237) % 1_900_000)),
  '1 MiB of bytes': bytesOf(() => MIB),
  '1 MiB of text': {
    fields: { text: 'string' },
    make: (n) => ({ text: Buffer.alloc(MIB, word(n)).toString() }),
    isLarge: true,
  },
} satisfies Record<string, Payload>;

export type PayloadName = keyof typeof PAYLOADS;

export const payloadNamed = (name: PayloadName): Payload => PAYLOADS[name];
export const fieldsOf = (name: PayloadName): Fields => ({ id: 'int32', ...PAYLOADS[name].fields });

const kindsOf = (name: PayloadName) => (payloadNamed(name).isLarge ? 8 : 1024);
const newItem = (name: PayloadName, id: number): Item => ({ id, ...PAYLOADS[name].make(id % kindsOf(name)) });

/** The tuples are made beforehand, since making one can cost more than moving it. */
export function itemMaker(name: PayloadName): (id: number) => Item {
  const pool = Array.from({ length: kindsOf(name) }, (_, id) => newItem(name, id));
  const mask = pool.length - 1;
  return (id) => {
    const item = pool[id & mask];
    item.id = id;
    return item;
  };
}

/** Sums every id, and compares ever fewer of the tuples in full. */
export class Receipts implements Totals {
  count = 0;
  checksum = 0;
  private nextComparison = 0;

  constructor(private readonly name: PayloadName) {}

  add(item: Item): void {
    this.checksum = (this.checksum + item.id) | 0;
    if (this.count++ === this.nextComparison) this.compare(item);
  }

  private compare(item: Item): void {
    const { revive = (same) => same, plain = structuredClone } = payloadNamed(this.name);
    assert.deepEqual(plain(item), plain(revive(newItem(this.name, item.id))));
    this.nextComparison = this.count + (this.count >> 1);
  }
}

/** Throws unless the receivers, between them, saw each id below `sent` that many times. */
export function assertReceived(sent: number, receivers: readonly Totals[], copies = 1): void {
  const sumOf = (key: keyof Totals) => receivers.reduce((sum, totals) => sum + totals[key], 0);
  const checksum = Number(BigInt.asIntN(32, (BigInt(sent * copies) * BigInt(sent - 1)) / 2n));
  assert.ok(sent > 0, 'Nothing was sent');
  assert.deepEqual({ count: sumOf('count'), checksum: sumOf('checksum') | 0 }, { count: sent * copies, checksum });
}
