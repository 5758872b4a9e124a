import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { type Field, type Schema, typeName } from './schema.js';
import { UnsupportedValue, valueMeasurer } from './value/index.js';

/** The slow half of a stream's generated check: its errors, and exact sizes. */
export class TupleCheck {
  /** By field, for those that are values. */
  private readonly measurers: ReturnType<typeof valueMeasurer>[] = [];

  /** `where` names the stream in errors. */
  constructor(
    private readonly schema: Schema,
    private readonly where: string,
    private readonly maxBytes: number,
  ) {
    for (const [index, { kind }] of schema.entries())
      if (kind === 'value') this.measurers[index] = valueMeasurer(maxBytes);
  }

  notAnObject(tuple: unknown): WaterspoutError {
    const shape = this.schema.map((field) => field.name).join(', ');
    return new WaterspoutError('INVALID_TUPLE', `${this.where} emits objects like { ${shape} }, not ${preview(tuple)}`);
  }

  wrongType(index: number, given: unknown): WaterspoutError {
    const field = this.schema[index];
    const expected = field.table ? `a finished ${field.table.name} table` : typeName(field);
    return this.invalid(
      field,
      given === undefined ? `is missing, and must be ${expected}` : `must be ${expected}, not ${preview(given)}`,
    );
  }

  /** Checks a `value` field and returns its size. */
  measure(index: number, value: unknown, exact = false): number {
    try {
      return this.measurers[index](value, exact);
    } catch (error) {
      throw error instanceof UnsupportedValue ? this.invalid(this.schema[index], error.message) : error;
    }
  }

  /** `size` counts text in UTF-16 units, which is cheap. The limit counts it in UTF-8, which is up to three times that. */
  limit(size: number, values: readonly unknown[]): void {
    let exact = size;
    for (let index = 0; index < values.length && exact <= this.maxBytes; index++) {
      const value = values[index];
      if (this.schema[index].kind === 'value') exact += this.measure(index, value, true) - this.measure(index, value);
      else if (typeof value === 'string') exact += Buffer.byteLength(value) - value.length;
    }
    if (exact <= this.maxBytes) return;
    throw new WaterspoutError(
      'TOO_LARGE',
      `${this.where}: a tuple of at least ${exact} bytes is over maxTupleBytes (${this.maxBytes}). Split it, or raise that option`,
    );
  }

  private invalid(field: Field, problem: string): WaterspoutError {
    return new WaterspoutError('INVALID_TUPLE', `${this.where}: field ${JSON.stringify(field.name)} ${problem}`);
  }
}
