// A shape is a list of keys that objects keep coming with. Generated code handles those objects several times faster
// than a loop over their keys, and a batch carries their keys once.

import { block, quote, Source } from '../source.js';

/** Compiling costs as much as some hundreds of objects, so a shape must first be seen this often. */
export const HOT_SIGHTINGS = 256;
/** Among hundreds of equally rare shapes, generated code stays cold and every batch spells out its keys anyway. */
const MAX_GAP_SIGHTINGS = 256;
const LONG_GAP_PENALTY = 4;
/** V8 keeps a larger literal as a hash table, so generated code would gain little. */
const MAX_KEYS = 127;
const MAX_KEY_UNITS = 4096;
/** An escape takes six units, and each key has its quotes and a comma. */
const MAX_JSON_UNITS = 6 * MAX_KEY_UNITS + 3 * MAX_KEYS + 1;
const BUCKET_BITS = 8;
const BUCKET_SHAPES = 4;

export class Shape {
  /** Rises when it is seen, up to twice HOT_SIGHTINGS, and falls when another shape wants its place. At 0 it is out. */
  credit = 1;
  /** Rises when it is seen again soon, and falls when not. At HOT_SIGHTINGS it is hot for good. */
  warmth = 0;
  seenAt = 0;
  /** Where the batch that was last given it has it, among its shapes. */
  latestIndex = 0;
  /** Once it is hot: whether a value is a plain object with these keys, which counts as a sighting. */
  fits: ((value: unknown) => boolean) | null = null;
  json = '';
  /** What each walk has generated for it, and the sites in that. */
  readonly code: {
    readonly walk: object;
    readonly generated: unknown;
    readonly sites: readonly { forget(): void }[];
  }[] = [];

  constructor(readonly keys: readonly string[]) {}
}

const buckets: Shape[][] = Array.from({ length: 1 << BUCKET_BITS }, () => []);
/** Of objects that were not of the shape that their site expected. */
let sightings = 0;

/** Counts a sighting of these keys, and returns their shape once it is worth generated code. */
export function hotShape(keys: readonly string[]): Shape | null {
  sightings++;
  const shape = lookUp(keys);
  if (shape === null) return null;
  if (shape.credit < 2 * HOT_SIGHTINGS) shape.credit++;
  return shape.warmth >= HOT_SIGHTINGS || tryHeat(shape) ? shape : null;
}

function tryHeat(shape: Shape): boolean {
  const isSoon = sightings - shape.seenAt <= MAX_GAP_SIGHTINGS;
  shape.seenAt = sightings;
  shape.warmth = Math.max(0, shape.warmth + (isSoon ? 1 : -LONG_GAP_PENALTY));
  if (shape.warmth < HOT_SIGHTINGS) return false;
  shape.fits = compileFits(shape);
  shape.json = JSON.stringify(shape.keys);
  return true;
}

/** `in` shows V8 the hidden class, from which it knows the prototype without a call. Only a match gets that far. */
function compileFits(shape: Shape): Shape['fits'] {
  const { keys } = shape;
  const source = new Source();
  source.bind('shape', shape);
  source.bind('keys', keys);
  return source.compile(
    block(
      'return (object) =>',
      "if (typeof object !== 'object' || object === null || shape.credit === 0) return false;",
      // Spares listing the keys of something large.
      `if (!(${quote(keys.at(-1) ?? 'valueOf')} in object) || Array.isArray(object) || ArrayBuffer.isView(object)) return false;`,
      'let count = 0;',
      block(
        'for (const key in object)',
        `if (count === ${keys.length} || key !== keys[count++]) return false;`,
        'if (!Object.prototype.hasOwnProperty.call(object, key)) return false;',
      ),
      `if (count !== ${keys.length} || !(${quote(keys[0] ?? 'valueOf')} in object)) return false;`,
      'if (Object.getPrototypeOf(object) !== Object.prototype) return false;',
      `if (shape.credit < ${2 * HOT_SIGHTINGS}) shape.credit++;`,
      'return true;',
    ),
  );
}

function lookUp(keys: readonly string[]): Shape | null {
  if (keys.length > MAX_KEYS) return null;
  const bucket = buckets[bucketIndex(keys)];
  for (let i = 0; i < bucket.length; i++) if (areSame(bucket[i].keys, keys)) return bucket[i];
  admit(bucket, keys);
  return null;
}

/** Reading every character would cost more than the rare collision does. */
function bucketIndex(keys: readonly string[]): number {
  let hash = 0;
  for (let i = 0; i < keys.length; i++) hash = (Math.imul(hash, 31) + keys[i].length) | 0;
  const last = keys.length > 0 ? keys[keys.length - 1] : '';
  if (last.length > 0) hash ^= last.charCodeAt(last.length - 1) << 16;
  return Math.imul(hash, 0x9e3779b1) >>> (32 - BUCKET_BITS);
}

function areSame(known: readonly string[], keys: readonly string[]): boolean {
  if (known.length !== keys.length) return false;
  for (let i = 0; i < keys.length; i++) if (known[i] !== keys[i]) return false;
  return true;
}

const areTooLong = (keys: readonly string[]) => keys.reduce((units, key) => units + key.length, 0) > MAX_KEY_UNITS;

/** The keys in a shape's JSON. They become code and are cached, so it throws for any that a writer would not send. */
export function parseKeys(json: string): readonly string[] {
  const keys: unknown = json.length <= MAX_JSON_UNITS && JSON.parse(json);
  const isList = Array.isArray(keys) && keys.length <= MAX_KEYS && keys.every((key) => typeof key === 'string');
  if (!isList || areTooLong(keys)) throw new RangeError('a shape is not a short list of keys');
  return keys;
}

/** A newcomer wears down the weakest shape, so that keys which never repeat only ever displace each other. */
function admit(bucket: Shape[], keys: readonly string[]): void {
  if (areTooLong(keys)) return;
  if (bucket.length < BUCKET_SHAPES) {
    bucket.push(new Shape(keys));
    return;
  }
  let weakest = 0;
  for (let i = 1; i < BUCKET_SHAPES; i++) if (bucket[i].credit < bucket[weakest].credit) weakest = i;
  if (--bucket[weakest].credit > 0) return;
  // A site may still hold its code, which must not keep a chain of other shapes alive.
  for (const { sites } of bucket[weakest].code) for (const site of sites) site.forget();
  bucket[weakest] = new Shape(keys);
}
