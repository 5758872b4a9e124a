import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import type { CodecSpec, Scalars } from './fields.js';

export type FieldKind = keyof Scalars | CodecSpec['codec'];

export interface Field {
  readonly name: string;
  readonly kind: FieldKind;
  readonly optional: boolean;
  /** The generated class of a `flatbuffer` field. */
  readonly table?: new () => unknown;
  /** The property of the tuple that holds this field, where the tuple does not hold it itself. */
  readonly within?: string;
}

/** A stream's fields, in their declared order. */
export type Schema = readonly Field[];

export const MAX_FIELDS = 1024;
const SCALARS: readonly string[] = ['string', 'number', 'int32', 'bigint', 'boolean', 'bytes'];

/** Checks what a user declared. `where` names the declaration in errors, such as `bolt "split": output`. */
export function parseFields(fields: unknown, where: string): Schema {
  if (typeof fields !== 'object' || fields === null || Array.isArray(fields)) {
    throw invalid(`${where} must map names to types, such as { word: 'string' }, but is ${preview(fields)}`);
  }
  const entries = Object.entries(fields);
  if (entries.length > MAX_FIELDS) {
    throw invalid(
      `${where} has ${entries.length} fields, and the limit is ${MAX_FIELDS}. Group some in a value() field`,
    );
  }
  return entries.map(([name, type]) => parseField(name, type, where));
}

function parseField(name: string, type: unknown, where: string): Field {
  if (typeof type === 'string') {
    const optional = type.endsWith('?');
    const kind = optional ? type.slice(0, -1) : type;
    if (SCALARS.includes(kind)) return { name, kind: kind as FieldKind, optional };
  }
  const spec = type as CodecSpec | null | undefined;
  if (spec?.codec === 'value') return { name, kind: 'value', optional: false };
  if (spec?.codec === 'flatbuffer') {
    if (typeof spec.table?.prototype?.__init === 'function') {
      return { name, kind: 'flatbuffer', optional: false, table: spec.table };
    }
    throw invalid(`${where}: field ${JSON.stringify(name)} must give flatbuffer() a table class that flatc generated`);
  }
  throw invalid(
    `${where}: field ${JSON.stringify(name)} has the unknown type ${preview(type)}. ` +
      `Use one of ${SCALARS.join(', ')} (with a trailing ? to allow null), value() or flatbuffer()`,
  );
}

function invalid(message: string): WaterspoutError {
  return new WaterspoutError('INVALID_TOPOLOGY', message);
}

/** A field's type as users write it. */
export function typeName(field: Field): string {
  return field.optional ? `${field.kind}?` : field.kind;
}

/** The fields of a spout's dead letters, `{ tuple, failure }`. */
export function deadLetterSchema(schema: Schema): Schema {
  // With no fields to nest, the tuple travels as a value.
  const tuple: Schema = schema.length
    ? schema.map((field) => ({ ...field, within: 'tuple' }))
    : [{ name: 'tuple', kind: 'value', optional: false }];
  return [...tuple, { name: 'failure', kind: 'value', optional: false }];
}
