// From a line of JSON to a tuple. `emit` checks the types; this supplies the two that JSON lacks.

import { WaterspoutError } from '../base/errors.js';
import { messageOf, preview } from '../base/preview.js';
import type { Emit, Fields } from '../index.js';

type JsonObject = Record<string, unknown>;

const INTEGER = /^-?\d+$/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The parser throws INVALID_TUPLE for a bad record. */
export function recordParser<F extends Fields>(fields: F): (text: string) => Emit<F> {
  if (typeof fields !== 'object' || fields === null) {
    throw new WaterspoutError(
      'INVALID_TOPOLOGY',
      `jsonLines needs the fields to read, such as { id: 'number' }, but was given ${preview(fields)}`,
    );
  }
  const names = Object.keys(fields);
  const namesOf = (type: string) => names.filter((name) => fields[name] === type || fields[name] === `${type}?`);
  const bigintNames = namesOf('bigint');
  const bytesNames = namesOf('bytes');
  // Otherwise a record with no `constructor` would seem to have one.
  const mustNotInherit = names.some((name) => name in Object.prototype);
  return (text) => {
    const record = parseObject(text);
    if (mustNotInherit) Object.setPrototypeOf(record, null);
    for (const name of bigintNames) if (isPresent(record[name])) record[name] = toBigint(record[name], name, text);
    for (const name of bytesNames) if (isPresent(record[name])) record[name] = toBytes(record[name], name);
    return record as Emit<F>;
  };
}

function parseObject(text: string): JsonObject {
  let record: unknown;
  try {
    record = JSON.parse(text);
  } catch (error) {
    throw bad(`each line must be one JSON object, and this is not valid JSON (${messageOf(error)})`);
  }
  if (typeof record === 'object' && record !== null && !Array.isArray(record)) return record as JsonObject;
  throw bad(`each line must be one JSON object, not ${preview(record)}`);
}

function isPresent(value: unknown): boolean {
  return value !== undefined && value !== null;
}

function toBigint(value: unknown, name: string, text: string): bigint {
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  const digits = typeof value === 'number' ? numbersAsWritten(text)[name] : value;
  if (typeof digits === 'string' && INTEGER.test(digits)) return BigInt(digits);
  throw bad(`field ${JSON.stringify(name)} must be a whole number written in digits, not ${preview(value)}`);
}

/** The record with each number as a string. `JSON.parse` rounds past 2^53, and on Node 20 it hides the digits. */
function numbersAsWritten(text: string): JsonObject {
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`)));
}

function toBytes(value: unknown, name: string): Buffer {
  if (typeof value === 'string') {
    // Node skips whatever is not base64, so only the way back shows that nothing was dropped.
    const bytes = Buffer.from(value, 'base64');
    if (value === bytes.toString('base64') || value === bytes.toString('base64url')) return bytes;
  }
  throw bad(`field ${JSON.stringify(name)} must be bytes in a base64 string, not ${preview(value)}`);
}

function bad(message: string): WaterspoutError {
  return new WaterspoutError('INVALID_TUPLE', message);
}
