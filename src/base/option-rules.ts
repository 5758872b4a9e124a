// Refuses a bad option, naming the option, the value and what it must be.

// Named imports let the bundler leave out the rest of zod, and its locales.
import { gte, int, lte, safeParse, type ZodMiniType } from 'zod/mini';
import { WaterspoutError } from './errors.js';
import { isRecord } from './is-record.js';
import { suggest } from './nearest.js';
import { preview } from './preview.js';

export interface Rule {
  readonly schema: ZodMiniType;
  /** Completes "must be". */
  readonly expected: string;
  /** The value is never shown. */
  readonly isSecret?: true;
}

export const COUNT: Rule = { schema: int().check(gte(1)), expected: 'a whole number from 1' };

export function between(least: number, most: number, note = ''): Rule {
  return { schema: int().check(gte(least), lte(most)), expected: `a whole number from ${least} to ${most}${note}` };
}

/** An object of options, which is the option `group` or, if that is null, all of them. Undefined is left out. */
export function checkGroup<T>(
  rules: Readonly<Record<keyof T, Rule>>,
  given: unknown,
  group: string | null,
  where: string,
): T {
  if (given === undefined) return {} as T;
  if (!isRecord(given)) {
    throw invalidOption(
      group === null
        ? `The options${where} must be an object, such as { threads: 2 }, but are ${preview(given)}`
        : `The option ${group}${where} must be an object with any of ${Object.keys(rules).join(', ')}`,
    );
  }
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined) continue;
    const name = group === null ? key : `${group}.${key}`;
    if (!Object.hasOwn(rules, key))
      throw invalidOption(`Unknown option ${JSON.stringify(name)}${where}. ${suggest(key, Object.keys(rules))}`);
    checkValue(rules[key as keyof T], value, `${name}${where}`);
  }
  return given as T;
}

export function checkValue({ schema, expected, isSecret }: Rule, value: unknown, what: string): void {
  if (safeParse(schema, value).success) return;
  throw invalidOption(`The option ${what} must be ${expected}${isSecret ? '' : `, but is ${preview(value)}`}`);
}

export function invalidOption(message: string, cause?: unknown): WaterspoutError {
  return new WaterspoutError('INVALID_OPTION', message, { cause });
}
