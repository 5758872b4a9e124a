// A key hashes the same in every thread, process and run. Equal keys hash equally, whichever field type holds them.
// Each function folds one value into a running 32-bit hash.

import { KEY_GROUP_BITS } from '../topology/plan.js';

export const HASH_SEED = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

const float = new Float64Array(1);
const floatWords = new Int32Array(float.buffer);

function hashWord(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

export function hashString(hash: number, text: string): number {
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), FNV_PRIME);
  return hash ^ text.length;
}

function hashBytes(hash: number, bytes: Uint8Array): number {
  for (let i = 0; i < bytes.length; i++) hash = Math.imul(hash ^ bytes[i], FNV_PRIME);
  return hash ^ bytes.length;
}

export function hashNumber(hash: number, value: number): number {
  // This takes in -0. NaN has many bit patterns.
  if ((value | 0) === value || Number.isNaN(value)) return hashWord(hash, value | 0);
  float[0] = value;
  return hashWord(hashWord(hash, floatWords[0]), floatWords[1]);
}

function hashBigint(hash: number, value: bigint): number {
  if (BigInt.asIntN(64, value) !== value) return hashString(hash, value.toString(16));
  return hashWord(hashWord(hash, Number(BigInt.asIntN(32, value))), Number(value >> 32n));
}

function hashBoolean(hash: number, value: boolean): number {
  return hashWord(hash, value ? 0x74727565 : 0x66616c73);
}

function hashNull(hash: number): number {
  return hashWord(hash, 0x6e756c6c);
}

/** Anything that `isKeyValue` passes. */
export function hashValue(hash: number, value: unknown): number {
  if (typeof value === 'string') return hashString(hash, value);
  if (typeof value === 'number') return hashNumber(hash, value);
  if (typeof value === 'bigint') return hashBigint(hash, value);
  if (typeof value === 'boolean') return hashBoolean(hash, value);
  if (value === null) return hashNull(hash);
  if (Array.isArray(value)) return value.reduce(hashValue, hashWord(hash, value.length));
  return hashBytes(hash, value as Uint8Array);
}

/** Spreads every bit of a running hash over all 32. */
export function finishHash(hash: number): number {
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

export function keyGroupOf(hash: number): number {
  return finishHash(hash) >>> (32 - KEY_GROUP_BITS);
}
