// V8 looks a new string up in its table of names before it can be a key, which costs more than the rest of a property.
// Keys that vary from object to object still tend to come again, so a thread remembers some thousands of short ones.

import { SHORT_STRING } from '../batch-layout.js';
import type { BatchReader } from '../batch-reader.js';

const SLOT_BITS = 13;

/** A key is kept from its second time in a row, so that keys which never come again cost only their hash. */
const hashes = new Int32Array(1 << SLOT_BITS);
let known: string[] | null = null;

export function readKey(reader: BatchReader): string {
  const { bytes } = reader;
  const start = reader.at + 1;
  const length = bytes[start - 1];
  if (!(length <= SHORT_STRING)) return reader.string();
  let hash = 0;
  for (let i = 0; i < length; i++) hash = Math.imul(hash ^ bytes[start + i], 0x9e3779b1);
  const slot = hash >>> (32 - SLOT_BITS);
  if (hashes[slot] !== hash) {
    hashes[slot] = hash;
    return reader.string();
  }
  known ??= new Array<string>(1 << SLOT_BITS).fill('');
  if (spells(bytes, start, length, known[slot])) reader.at = start + length;
  else known[slot] = reader.string();
  return known[slot];
}

function spells(bytes: Uint8Array, start: number, length: number, key: string): boolean {
  if (key.length !== length) return false;
  for (let i = 0; i < length; i++) if (key.charCodeAt(i) !== bytes[start + i]) return false;
  return true;
}
