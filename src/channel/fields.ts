import { invalidOption } from '../base/option-rules.js';
import { value } from '../codec/fields.js';
import { parseFields, type Schema, typeName } from '../codec/schema.js';

/** Names and types in order, as plain data. */
export type Signature = readonly (readonly [name: string, type: string])[];

export const parseChannelFields = (fields: unknown): Schema => parseFields(fields, "A channel's fields");

export function signatureOf(schema: Schema): Signature {
  return schema.map((field) => [field.name, typeName(field)]);
}

/** Equal only for equal signatures. */
export function describeFields(signature: Signature): string {
  return `{ ${signature.map(([name, type]) => `${JSON.stringify(name)}: ${type}`).join(', ')} }`;
}

/** The schema of a channel that another thread made. `fields`, if given, must be the same. */
export function schemaFor(signature: Signature, fields: unknown): Schema {
  const schema = parseChannelFields(fields ?? Object.fromEntries(signature.map(declare)));
  const [made, given] = [signature, signatureOf(schema)].map(describeFields);
  if (made !== given) {
    throw invalidOption(`The fields differ: the channel was made with ${made}, but Channel.open was given ${given}`);
  }
  return schema;
}

function declare([name, type]: Signature[number]): [string, unknown] {
  if (type !== 'flatbuffer') return [name, type === 'value' ? value() : type];
  throw invalidOption(
    `The field ${JSON.stringify(name)} is a flatbuffer, whose class cannot cross threads. Call Channel.open(handle, fields)`,
  );
}
