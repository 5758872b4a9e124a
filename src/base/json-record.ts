// From JSON text to a tuple. `emit` checks the types; this supplies the two that JSON lacks.

import { WaterspoutError } from './errors.js';
import { JsonLayout, type JsonObject } from './json-layout.js';
import { editOutsideStrings } from './json-text.js';
import { messageOf, preview } from './preview.js';

const INTEGER = /^-?\d+$/;
const NUMBER = /-?\d[\d.eE+-]*/g;

/**
 * A parser may leave out the properties that are not `fields`. It throws INVALID_TUPLE for a bad record, and `subject` is
 * what such an error calls the text.
 */
export function recordParser(fields: Readonly<JsonObject>, subject = 'each line'): (text: string) => JsonObject {
  const names = Object.keys(fields);
  const namesOf = (type: string) => names.filter((name) => fields[name] === type || fields[name] === `${type}?`);
  const bigintNames = namesOf('bigint');
  const bytesNames = namesOf('bytes');
  // Otherwise a record with no `constructor` would seem to have one.
  const mustNotInherit = names.some((name) => name in Object.prototype);
  const layout = new JsonLayout(fields);
  const parseWhole = (text: string) => {
    const record = parseObject(text, subject);
    if (mustNotInherit) Object.setPrototypeOf(record, null);
    else layout.missed(record, text);
    return record;
  };
  return (text) => {
    const record = layout.read(text) ?? parseWhole(text);
    for (const name of bigintNames) if (isPresent(record[name])) record[name] = toBigint(record[name], name, text);
    for (const name of bytesNames) if (isPresent(record[name])) record[name] = toBytes(record[name], name);
    return record;
  };
}

function parseObject(text: string, subject: string): JsonObject {
  let record: unknown;
  try {
    record = JSON.parse(text);
  } catch (error) {
    throw bad(`${subject} must be one JSON object, and this is not valid JSON (${messageOf(error)})`);
  }
  if (typeof record === 'object' && record !== null && !Array.isArray(record)) return record as JsonObject;
  throw bad(`${subject} must be one JSON object, not ${preview(record)}`);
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

/** The record with each number as a string. `JSON.parse` rounds past 2^53, and a reviver overflows on deep nesting. */
function numbersAsWritten(text: string): JsonObject {
  return JSON.parse(editOutsideStrings(text, (stretch) => stretch.replace(NUMBER, '"$&"')));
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
