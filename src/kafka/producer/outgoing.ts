/// <reference lib="es2024.string" />
// From a tuple to a record, by the user's functions.

import { WaterspoutError } from '../../base/errors.js';
import { preview } from '../../base/preview.js';
import type { Data, KafkaBoltOptions } from '../bolt.js';
import type { OutgoingRecord } from '../records/batch-writer.js';

const NO_HEADERS: OutgoingRecord['headers'] = [];

export function recordOf<T>(options: KafkaBoltOptions<T>, tuple: T, now: number): OutgoingRecord {
  const key = checkData(options.key?.(tuple) ?? null, 'key');
  const timestamp = options.timestamp?.(tuple) ?? now;
  if (!Number.isSafeInteger(timestamp) || timestamp < 0) {
    throw badPart('timestamp', 'a whole number of milliseconds from 0', timestamp);
  }
  return {
    key: typeof key === 'string' ? Buffer.from(key) : key,
    // Undefined is refused, since a misspelt field would delete its key from a compacted topic.
    value: checkData(options.value(tuple), 'value'),
    headers: checkHeaders(options.headers?.(tuple) ?? NO_HEADERS),
    timestamp,
  };
}

export function badPart(part: string, expected: string, given: unknown): WaterspoutError {
  return new WaterspoutError('INVALID_TUPLE', `a record's ${part} must be ${expected}, but is ${preview(given)}`);
}

function checkData(data: unknown, part: string): Data {
  if (data === null || data instanceof Uint8Array) return data;
  if (typeof data !== 'string') throw badPart(part, 'a string, bytes or null', data);
  if (data.isWellFormed()) return data;
  throw badPart(part, 'text that UTF-8 can hold, with no lone surrogate', data);
}

function checkHeaders(given: unknown): OutgoingRecord['headers'] {
  const isPlain = !Array.isArray(given) && Object.prototype.toString.call(given) === '[object Object]';
  const headers = isPlain ? Object.entries(given as object) : given;
  if (!Array.isArray(headers) || !headers.every(isPair)) {
    throw badPart('headers', 'an object, or an array of [name, value]', given);
  }
  for (const [name, data] of headers) {
    checkData(name, 'header name');
    checkData(data, 'header value');
  }
  return headers as OutgoingRecord['headers'];
}

function isPair(header: unknown): header is [string, unknown] {
  return Array.isArray(header) && header.length === 2 && typeof header[0] === 'string';
}
