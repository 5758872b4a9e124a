// Storm's tuples are lists of values, and ours are objects.

import { WaterspoutError } from '../../base/errors.js';
import { HIDDEN_FIELD } from '../../base/hidden-field.js';
import { isRecord } from '../../base/is-record.js';
import { preview } from '../../base/preview.js';
import { type Fields, value } from '../../index.js';
import type { FieldList } from '../description.js';
import { bytesOfTable } from '../wire/flatbuffer.js';
import { unwrapFloats, wrapFloats } from '../wire/numbers.js';
import type { ShellFields, ShellStreams } from './options.js';

type Tuple = Readonly<Record<string, unknown>>;

/** `output` and `streams` for the engine. */
export function declareStreams(maker: string, output: ShellFields = {}, streams: ShellStreams = {}) {
  const declare = (fields: ShellFields, where: string) => declareFields(fields, `${maker}: ${where}`);
  const named = Object.entries(streams).map(([name, fields]) => [name, declare(fields, `stream ${preview(name)}`)]);
  return { output: declare(output, 'output'), streams: Object.fromEntries(named) };
}

/** The hidden field says which numbers were written as 1.0, for the next child. */
function declareFields(given: ShellFields, where: string): Fields {
  if (!Array.isArray(given) && !isRecord(given)) return given as never;
  const fields: Fields = Array.isArray(given) ? Object.fromEntries(given.map((name) => [name, value()])) : given;
  const names = Object.keys(fields);
  if (Array.isArray(given) && given.some((name, index) => name !== names[index])) {
    const rule = 'distinct strings, with any that are whole numbers first and in rising order';
    throw new WaterspoutError('INVALID_TOPOLOGY', `${where} has the fields ${preview(given)}. They must be ${rule}`);
  }
  const holdsFloats = Object.values(fields).some((type) => typeof type !== 'string' || type.startsWith('number'));
  return holdsFloats ? { ...fields, [HIDDEN_FIELD]: 'string?' } : fields;
}

/** The fields of one stream, in their order. */
export class Layout {
  private readonly names: readonly string[];
  private readonly types: readonly string[];
  private readonly blank: Tuple;

  constructor(fields: FieldList) {
    this.names = fields.map(({ name }) => name);
    this.types = fields.map(({ type }) => type.replace('?', ''));
    this.blank = Object.fromEntries([...this.names, HIDDEN_FIELD].map((name) => [name, null]));
  }

  tupleOf(given: unknown): Tuple {
    const { names, types } = this;
    if (!Array.isArray(given) || given.length !== names.length) {
      throw new Error(`it emitted ${preview(given)} on a stream with the fields ${preview(names)}`);
    }
    const { values, floats } = unwrapFloats(given);
    const tuple: Record<string, unknown> = { ...this.blank };
    for (let i = 0; i < names.length; i++) tuple[names[i]] = asType(types[i], values[i]);
    tuple[HIDDEN_FIELD] = floats;
    return tuple;
  }

  valuesOf(tuple: Tuple): unknown[] {
    const values = this.names.map((name, i) =>
      this.types[i] === 'flatbuffer' ? bytesOfTable(tuple[name]) : tuple[name],
    );
    const floats = tuple[HIDDEN_FIELD];
    return typeof floats === 'string' ? wrapFloats(values, floats) : values;
  }
}

/** JSON has one way to write an integer, and none for bytes. Whatever else does not fit, the engine refuses. */
function asType(type: string, value: unknown): unknown {
  if (type === 'bigint') return Number.isSafeInteger(value) ? BigInt(value as number) : value;
  if ((type !== 'bytes' && type !== 'flatbuffer') || typeof value !== 'string') return value;
  const bytes = Buffer.from(value, 'base64');
  return bytes.toString('base64') === value ? bytes : value;
}
