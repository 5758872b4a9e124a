// What the generators say about one field. In each snippet, `v` names the variable that holds the field's value.

import { isUint8Array } from 'node:util/types';
import { bigintBytes } from './bigint-bytes.js';
import { copyUnlessInBlock, readBytes, writeBytes } from './blocks.js';
import { asBuffer } from './copy-bytes.js';
import { FlatbufferField } from './flatbuffer-field.js';
import type { Field } from './schema.js';
import type { Source } from './source.js';
import { readValue, valueCopier, valueWriter } from './value/index.js';

export interface FieldCode {
  /** True if the value is not of this type. */
  readonly wrong: string | null;
  /** The value in the one form that the snippets below expect. */
  readonly normal?: string;
  /** Its share of the tuple's size. A string counts its UTF-16 units here. */
  readonly size: number | string;
  readonly write: string;
  readonly read: string;
  /** What a receiver gets when nothing is copied. */
  readonly share: string;
  readonly copy: string;
}

/** `writer` and `reader` are in scope where `write` and `read` are used. */
export function fieldCode(field: Field, v: string, source: Source): FieldCode {
  const code = requiredCode(field, v, source);
  if (!field.optional) return code;
  const orNull = (expression: string) => (expression === v ? v : `(${v} === null ? null : ${expression})`);
  return {
    wrong: `${v} !== null && ${code.wrong}`,
    normal: code.normal && orNull(code.normal),
    size: `(${v} === null ? 0 : ${code.size})`,
    write: `writer.boolean(${v} !== null); if (${v} !== null) ${code.write}`,
    read: `(reader.boolean() ? ${code.read} : null)`,
    share: orNull(code.share),
    copy: orNull(code.copy),
  };
}

function requiredCode(field: Field, v: string, source: Source): FieldCode {
  const scalar = (size: number | string, type: string = field.kind): FieldCode => ({
    wrong: `typeof ${v} !== '${type}'`,
    size,
    write: `writer.${field.kind}(${v});`,
    read: `reader.${field.kind}()`,
    share: v,
    copy: v,
  });
  switch (field.kind) {
    case 'string':
      return scalar(`${v}.length`);
    case 'number':
      return scalar(8);
    case 'boolean':
      return scalar(1);
    case 'bigint':
      return scalar(`${source.bind('bigintBytes', bigintBytes)}(${v})`);
    case 'int32':
      // `| 0` turns -0 into 0 on every edge, as the encoding would on some.
      return { ...scalar(4), wrong: `(typeof ${v} !== 'number' || (${v} | 0) !== ${v})`, normal: `${v} | 0` };
    case 'bytes':
      return {
        wrong: `!${source.bind('isUint8Array', isUint8Array)}(${v})`,
        size: `${v}.length`,
        write: `${source.bind('writeBytes', writeBytes)}(writer, ${v});`,
        read: `${source.bind('readBytes', readBytes)}(reader)`,
        share: `${source.bind('asBuffer', asBuffer)}(${v})`,
        copy: `${source.bind('copyUnlessInBlock', copyUnlessInBlock)}(${v})`,
      };
    case 'value':
      return {
        wrong: null,
        size: 0,
        write: `${source.bind('writeValue', valueWriter())}(writer, ${v});`,
        read: `${source.bind('readValue', readValue)}(reader)`,
        share: v,
        copy: `${source.bind('copyValue', valueCopier())}(${v})`,
      };
    case 'flatbuffer': {
      const table = source.bind('table', new FlatbufferField(field.table as new () => unknown));
      return {
        wrong: `${table}.locate(${v}) === null`,
        normal: `${table}.locate(${v})`,
        size: `${v}.bytes.length`,
        write: `${table}.write(writer, ${v});`,
        read: `${table}.read(reader)`,
        share: `${table}.share(${v})`,
        copy: `${table}.copy(${v})`,
      };
    }
  }
}
