// Values between our own tasks on Storm. Storm parses each tuple into Java objects, hashes keys by those, and can send
// only scalars between workers. So whatever it would change or refuse travels as a marked string.

import { deserialize, serialize } from 'node:v8';

/** From the private use area. */
const MARK = '\ue000';
/** Storm's parser drops DEL from some strings, and UTF-8 has no lone surrogates. */
const FRAGILE = /^\ue000|[\x7f\p{Surrogate}]/u;

const isScalar = (value: unknown) => typeof value !== 'object' || value === null;
const base64 = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');

/** Keys that are equal give the same result, whatever the type of their field. */
export function toStorm(value: unknown): unknown {
  if (typeof value === 'string')
    return FRAGILE.test(value) ? `${MARK}s${base64(Buffer.from(value, 'utf16le'))}` : value;
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value === 'number') {
    if (Object.is(value, -0)) return `${MARK}n-0`;
    return Number.isSafeInteger(value) ? value : `${MARK}n${value}`;
  }
  if (typeof value === 'bigint') return `${MARK}i${value}`;
  if (Buffer.isBuffer(value)) return `${MARK}b${base64(value)}`;
  if (Array.isArray(value) && value.every(isScalar)) return `${MARK}a${JSON.stringify(value.map(toStorm))}`;
  return `${MARK}v${base64(serialize(value))}`;
}

export function fromStorm(sent: unknown): unknown {
  if (typeof sent !== 'string' || sent[0] !== MARK) return sent;
  const [kind, text] = [sent[1], sent.slice(2)];
  if (kind === 'n') return Number(text);
  if (kind === 'i') return BigInt(text);
  if (kind === 'a') return JSON.parse(text).map(fromStorm);
  const bytes = Buffer.from(text, 'base64');
  return kind === 'b' ? bytes : kind === 's' ? bytes.toString('utf16le') : deserialize(bytes);
}
