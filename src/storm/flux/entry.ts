import { isRecord } from '../../base/is-record.js';
import { suggest } from '../../base/nearest.js';
import { preview } from '../../base/preview.js';
import { WholeFloat } from '../wire/numbers.js';
import { refusal } from './refusal.js';

/** A value in a Flux file, which knows where it stands. Each way to read it refuses a value of another kind. */
export class Entry {
  constructor(
    readonly value: unknown,
    /** The same, with each scalar as it was typed: 007, and not 7. */
    private readonly typed: unknown,
    readonly file: string,
    private readonly path = '',
  ) {}

  get isGiven(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** The same value, named in errors by something better than its place. */
  called(path: string): Entry {
    return new Entry(this.value, this.typed, this.file, path);
  }

  get(key: string): Entry {
    const path = `${this.path && `${this.path}: `}${key}`;
    return Object.hasOwn(this.map(), key) ? this.part(key, path) : new Entry(undefined, undefined, this.file, path);
  }

  /** Refuses any other key. */
  having(keys: readonly string[]): this {
    const unknown = Object.keys(this.map()).find((key) => !keys.includes(key));
    if (unknown === undefined) return this;
    throw this.error(`has the unknown key ${JSON.stringify(unknown)}. ${suggest(unknown, keys)}`);
  }

  /** Left out, it is empty. */
  map(): Readonly<Record<string, unknown>> {
    if (!this.isGiven) return {};
    return isRecord(this.value) && !(this.value instanceof WholeFloat) ? this.value : this.refuse('a map');
  }

  /** Left out, it is empty. */
  list(): Entry[] {
    if (!this.isGiven) return [];
    if (!Array.isArray(this.value)) this.refuse('a list');
    return this.value.map((_item, index) => this.part(index, `${this.path}, item ${index + 1}`));
  }

  text(): string {
    return typeof this.typed === 'string' ? this.typed : this.refuse('text');
  }

  texts(): string[] {
    return this.isGiven ? this.list().map((item) => item.text()) : this.refuse('a list');
  }

  /** Text counts too, since a substituted value is often quoted. */
  count(least: number): number {
    const { value } = this;
    const given = value instanceof WholeFloat ? value.value : typeof value === 'string' && value ? +value : value;
    const isValid = typeof given === 'number' && Number.isSafeInteger(given) && given >= least;
    return isValid ? given : this.refuse(`a whole number from ${least}`);
  }

  flag(): boolean {
    if (this.value === true || this.value === 'true') return true;
    return this.value === false || this.value === 'false' ? false : this.refuse('true or false');
  }

  say(problem: string): string {
    return `${this.file}${this.path && `: ${this.path}`} ${problem}`;
  }

  error(problem: string): Error {
    return refusal(this.say(problem));
  }

  private part(key: string | number, path: string): Entry {
    const [value, typed] = [this.value, this.typed].map((whole) => (whole as Record<string, unknown>)[key]);
    return new Entry(value, typed, this.file, path);
  }

  private refuse(expected: string): never {
    const shown = this.value instanceof WholeFloat ? this.typed : preview(this.value);
    throw this.error(`must be ${expected}, but is ${this.isGiven ? shown : 'missing'}`);
  }
}
