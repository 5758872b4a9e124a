// What `context.state()` returns: all the methods of a Map, with the same results, in less scattered memory.
//
// V8's Map walks a chain of entries from the newest, and reads the string of each. The hottest keys are the oldest, so
// with many keys a lookup takes several cache misses. Here it reads one slot, and only the entry that it is after.
//
//   slots     | 0 | high bits of the hash, entry number | 0 | …      at most half full, probed in order
//   entries   | key | value | key | value | GONE | undefined | …     in the order of insertion, numbered from 1

import { inspect } from 'node:util';
import { sendAsMap } from '../codec/value/kind.js';
import { finishHash, hashString, hashValue } from '../grouping/hash.js';

const FEWEST_SLOTS = 16;
/** As for a Map. */
const MOST_KEYS = 2 ** 24;
const GONE = Symbol('gone');

/** The entries until they are next compacted. An iterator that is under way then follows `next`. */
interface Edition {
  readonly entries: unknown[];
  next: Edition | null;
}

const objectHashes = new WeakMap<object, number>();
const randomHash = () => (Math.random() * 2 ** 32) | 0;

export class StateTable<K, V> implements Map<K, V> {
  /** Set by every change, for whoever has cleared it. */
  isTouched = false;
  private count = 0;
  /** As an own property, it makes `structuredClone` throw, which would otherwise copy the insides. */
  readonly notCloneable = Symbol('state(). Copy it with new Map(state)');
  /** Random, so that no input can be made of keys that collide. */
  private readonly seed = randomHash();
  private slots = new Int32Array(FEWEST_SLOTS);
  /** Of each entry. */
  private hashes = new Int32Array(FEWEST_SLOTS / 2);
  private entryList: unknown[] = [];
  private edition: Edition = { entries: this.entryList, next: null };
  /** All entries before this are gone, so the oldest key is quick to find. */
  private firstAt = 0;
  // The latest lookup, since a `set` mostly follows a `get` of the same key.
  private soughtKey: unknown = GONE;
  private soughtHash = 0;
  private soughtSlot = 0;
  /** Of its key in `entryList`, or -1. */
  private soughtAt = -1;

  get size(): number {
    return this.count;
  }

  get [Symbol.toStringTag](): string {
    return 'State';
  }

  get(key: K): V | undefined {
    const at = this.seek(key);
    return at < 0 ? undefined : (this.entryList[at + 1] as V);
  }

  has(key: K): boolean {
    return this.seek(key) >= 0;
  }

  set(key: K, value: V): this {
    this.isTouched = true;
    const at = key === this.soughtKey ? this.soughtAt : this.seek(key);
    if (at < 0) this.add(key, value);
    else this.entryList[at + 1] = value;
    return this;
  }

  getOrInsert(key: K, value: V): V {
    return this.getOrInsertComputed(key, () => value);
  }

  getOrInsertComputed(key: K, compute: (key: K) => V): V {
    const at = this.seek(key);
    if (at >= 0) return this.entryList[at + 1] as V;
    const value = compute(key);
    this.set(key, value);
    return value;
  }

  /** Its slot stays taken, so that the keys beyond it are still found. */
  delete(key: K): boolean {
    const at = key === this.soughtKey ? this.soughtAt : this.seek(key);
    if (at < 0) return false;
    this.isTouched = true;
    this.entryList[at] = this.soughtKey = GONE;
    this.entryList[at + 1] = undefined;
    while (this.entryList[this.firstAt] === GONE) this.firstAt += 2;
    if (--this.count * 16 < this.slots.length && this.slots.length > FEWEST_SLOTS) this.compact();
    return true;
  }

  clear(): void {
    this.deleteWhere(() => true);
  }

  /** `isUnwanted` gets each entry's place in the order, from 0. */
  deleteWhere(isUnwanted: (place: number) => boolean): void {
    const { entryList } = this;
    this.isTouched = true;
    for (let at = 0, place = 0; at < entryList.length; at += 2) {
      if (entryList[at] === GONE || !isUnwanted(place++)) continue;
      entryList[at] = GONE;
      this.count--;
    }
    this.compact();
  }

  /** Grows once, for so many more keys. */
  reserve(keys: number): void {
    if (this.entryList.length + 2 * keys > this.slots.length) this.compact(2 * (this.count + keys));
  }

  forEach(visit: (value: V, key: K, state: Map<K, V>) => void, thisArgument?: unknown): void {
    for (let { edition, firstAt: at } = this; ; at += 2) {
      for (; edition.next !== null; edition = edition.next) at = keptBefore(edition.entries, at);
      const { entries } = edition;
      if (at >= entries.length) return;
      if (entries[at] !== GONE) visit.call(thisArgument, entries[at + 1] as V, entries[at] as K, this);
    }
  }

  entries(): MapIterator<[K, V]> {
    return this.walk((entries, at) => [entries[at] as K, entries[at + 1] as V]);
  }

  keys(): MapIterator<K> {
    return this.walk((entries, at) => entries[at] as K);
  }

  values(): MapIterator<V> {
    return this.walk((entries, at) => entries[at + 1] as V);
  }

  [Symbol.iterator](): MapIterator<[K, V]> {
    return this.entries();
  }

  [inspect.custom](): Map<K, V> {
    return new Map(this);
  }

  private seek(key: unknown): number {
    const { slots, entryList } = this;
    const hash = finishHash(typeof key === 'string' ? hashString(this.seed, key) : hashOther(this.seed, key));
    const mask = slots.length - 1;
    let slot = hash & mask;
    let at = -1;
    let vacated = -1;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      if (((slots[slot] ^ hash) & ~mask) !== 0) continue;
      const candidate = 2 * (slots[slot] & mask) - 2;
      const held = entryList[candidate];
      if (typeof key === 'string' ? typeof held === 'string' && held === key : isSameKey(held, key)) {
        at = candidate;
        break;
      }
      // Taken again, or a key that comes and goes would leave an ever longer trail.
      if (held === GONE) vacated = slot;
    }
    this.soughtKey = key;
    this.soughtHash = hash;
    this.soughtSlot = vacated < 0 ? slot : vacated;
    this.soughtAt = at;
    return at;
  }

  /** It was the latest to be sought. */
  private add(key: unknown, value: unknown): void {
    if (this.count === MOST_KEYS) throw new RangeError(`A task's state() holds at most ${MOST_KEYS} keys. Add tasks`);
    if (this.entryList.length === this.slots.length) {
      this.compact();
      this.seek(key);
    }
    const { slots, entryList, soughtHash } = this;
    const number = entryList.push(key === 0 ? 0 : key, value) >> 1;
    slots[this.soughtSlot] = (soughtHash & -slots.length) | number;
    this.hashes[number - 1] = soughtHash;
    this.soughtAt = entryList.length - 2;
    this.count++;
  }

  /** Leaves out what is gone, and by default makes room for half as many again. */
  private compact(fewestSlots = this.count * 3): void {
    const { entryList: old, hashes: oldHashes } = this;
    let length = FEWEST_SLOTS;
    while (length < fewestSlots) length *= 2;
    const slots = new Int32Array(length);
    const hashes = new Int32Array(length / 2);
    const entries: unknown[] = [];
    for (let at = 0; at < old.length; at += 2) {
      if (old[at] === GONE) continue;
      const hash = oldHashes[at >> 1];
      const number = entries.push(old[at], old[at + 1]) >> 1;
      let slot = hash & (length - 1);
      while (slots[slot] !== 0) slot = (slot + 1) & (length - 1);
      slots[slot] = (hash & -length) | number;
      hashes[number - 1] = hash;
    }
    this.slots = slots;
    this.hashes = hashes;
    this.entryList = entries;
    this.edition = this.edition.next = { entries, next: null };
    this.firstAt = 0;
    this.soughtKey = GONE;
  }

  private *walk<T>(itemAt: (entries: unknown[], at: number) => T): Generator<T, undefined> {
    for (let { edition, firstAt: at } = this; ; at += 2) {
      for (; edition.next !== null; edition = edition.next) at = keptBefore(edition.entries, at);
      if (at >= edition.entries.length) return;
      if (edition.entries[at] !== GONE) yield itemAt(edition.entries, at);
    }
  }
}

// For `instanceof`. A subclass would have a Map of its own inside, which is what a clone would get: empty.
Object.setPrototypeOf(StateTable.prototype, Map.prototype);
sendAsMap(StateTable);

function keptBefore(entries: readonly unknown[], end: number): number {
  let kept = 0;
  for (let at = 0; at < end; at += 2) if (entries[at] !== GONE) kept += 2;
  return kept;
}

function isSameKey(one: unknown, other: unknown): boolean {
  return one === other || Object.is(one, other);
}

function hashOther(seed: number, key: unknown): number {
  if (key === undefined || typeof key === 'symbol') return seed;
  if (key === null || (typeof key !== 'object' && typeof key !== 'function')) return hashValue(seed, key);
  return objectHashes.getOrInsertComputed(key, randomHash);
}
