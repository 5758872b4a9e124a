import { HIDDEN_FIELD } from '../base/hidden-field.js';
import { type FieldCode, fieldCode } from './field-code.js';
import type { Field, Schema } from './schema.js';
import { block, lines, literalKey, quote, type Source } from './source.js';
import { TupleCheck } from './tuple-check.js';

/** The variable in which `take` leaves a field. */
export const fieldVariable = (index: number): string => `f${index}`;

/** Generates the code that checks, encodes, decodes and copies the tuples of one stream. */
export class TupleCode {
  private readonly fields: readonly FieldCode[];

  constructor(
    private readonly schema: Schema,
    private readonly source: Source,
  ) {
    this.fields = schema.map((field, index) => fieldCode(field, fieldVariable(index), source));
  }

  /** Statements that read each field of `tuple` once, check it, and declare `f0`, `f1`, … and `size`. */
  take(where: string, maxBytes: number): string {
    const check = this.source.bind('check', new TupleCheck(this.schema, where, maxBytes));
    const sizes = this.fields.map(({ size }, index) =>
      this.schema[index].kind === 'value' ? `${check}.measure(${index}, ${fieldVariable(index)})` : size,
    );
    const variables = this.schema.map((_, index) => fieldVariable(index));
    return lines(
      `if (typeof tuple !== 'object' || tuple === null) throw ${check}.notAnObject(tuple);`,
      ...this.fields.map(({ wrong, normal }, index) => {
        const v = variables[index];
        return lines(
          `let ${v} = ${propertyOf('tuple', this.schema[index])}${this.schema[index].optional ? ' ?? null' : ''};`,
          wrong && `if (${wrong}) throw ${check}.wrongType(${index}, ${v});`,
          normal ? `${v} = ${normal};` : null,
        );
      }),
      `const size = ${sizes.join(' + ') || 0};`,
      `if (size > ${Math.floor(maxBytes / 3)}) ${check}.limit(size, [${variables.join(', ')}]);`,
    );
  }

  /** Statements that append the taken fields to `writer`: all of them, or none. */
  write(): string {
    const writes = this.fields.map((field) => field.write);
    if (!this.schema.some((field) => field.kind === 'value')) return lines(...writes);
    // A getter inside a value can throw on this second reading, though it did not on the first.
    return lines(
      'const at = writer.at, written = writer.size;',
      block('try', ...writes),
      block('catch (error)', 'writer.rewind(at, written);', 'throw error;'),
    );
  }

  /** The next tuple of `reader`. */
  read(): string {
    return this.literal((index) => this.fields[index].read);
  }

  /** A tuple of the taken fields, for a receiver on this thread. */
  build(mode: 'share' | 'copy'): string {
    return this.literal((index) => this.fields[index][mode]);
  }

  /** The declared fields of `tuple`, unchecked, in an object of their own. */
  snapshot(): string {
    return this.literal((index) => propertyOf('tuple', this.schema[index]));
  }

  private literal(fieldAt: (index: number) => string): string {
    const objectOf = (within: string | undefined, ...holders: string[]) => {
      const own = this.schema.flatMap((field, index) => (field.within === within ? [{ ...field, index }] : []));
      const shown = own.filter(({ name }) => name !== HIDDEN_FIELD);
      const hidden = own.find(({ name }) => name === HIDDEN_FIELD);
      const properties = shown.map(({ name, index }) => `${literalKey(name)}: ${fieldAt(index)}`);
      const object = `{ ${[...holders, ...properties].join(', ')} }`;
      return hidden ? `${this.source.bind('hide', hide)}(${object}, ${fieldAt(hidden.index)})` : object;
    };
    const holders = new Set(this.schema.flatMap(({ within }) => within ?? []));
    return objectOf(undefined, ...Array.from(holders, (name) => `${literalKey(name)}: ${objectOf(name)}`));
  }
}

function hide(tuple: object, value: unknown): object {
  return value === null || value === undefined ? tuple : Object.defineProperty(tuple, HIDDEN_FIELD, { value });
}

/** Reads a field. One called `constructor` or `__proto__` must not find what every object inherits. */
export function propertyOf(tuple: string, { name, within }: Field): string {
  const holder = within === undefined ? tuple : `${tuple}[${quote(within)}]`;
  const property = `${holder}[${quote(name)}]`;
  return name in Object.prototype ? `(Object.hasOwn(${holder}, ${quote(name)}) ? ${property} : undefined)` : property;
}
