// JSON that keeps what JSON.parse and JSON.stringify lose: 64-bit integers, 1.0, and Python's NaN and Infinity.

import { randomUUID } from 'node:crypto';
import { editOutsideStrings } from '../../base/json-text.js';
import { isList } from './lists.js';
import { float, integer, WholeFloat } from './numbers.js';

/** It may match inside a string too, which only costs time. */
const MAY_LOSE = /\d(?:\d{15}|\.0+(?!\d)|[eE])|NaN|Infinity/;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|NaN|-?Infinity/g;
/** Starts the strings that stand for numbers while they pass through JSON.parse. No sender can know it. */
const DISGUISE = randomUUID();

export function parseJson(text: string): unknown {
  if (!MAY_LOSE.test(text)) return JSON.parse(text);
  const disguised = editOutsideStrings(text, (stretch) => stretch.replace(NUMBER, `"${DISGUISE}$&"`));
  return JSON.parse(disguised, (_key, value) => {
    if (typeof value !== 'string' || !value.startsWith(DISGUISE)) return value;
    const token = value.slice(DISGUISE.length);
    return /^-?\d+$/.test(token) ? integer(BigInt(token)) : float(Number(token));
  });
}

/** Bytes become base64, a Date its ISO text, a Map an object, a Set or typed array an array, and undefined null. */
export function toJson(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value === null || value === undefined) return 'null';
  if (typeof value !== 'object') return Object.is(value, -0) ? '-0.0' : String(value);
  if (Array.isArray(value))
    return value.length === 1 ? `[${toJson(value[0])}]` : `[${Array.from(value, toJson).join()}]`;
  if (value instanceof WholeFloat) return toJson(value.value).replace(/^-?\d+$/, '$&.0');
  if (value instanceof Uint8Array) return `"${Buffer.from(value).toString('base64')}"`;
  if (value instanceof Date) return JSON.stringify(value);
  if (isList(value)) return toJson([...value]);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  const keyOf = (key: unknown) => JSON.stringify(typeof key === 'string' ? key : toJson(key));
  return `{${entries.map(([key, item]) => `${keyOf(key)}:${toJson(item)}`).join()}}`;
}
