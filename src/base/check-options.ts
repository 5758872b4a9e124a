// Refuses bad options, naming the option, the value and what it must be.

// Named imports let the bundler leave out the rest of zod, and its locales.
import { custom, gt, gte, int, literal, lte, number, safeParse, union, type ZodMiniType } from 'zod/mini';
import { MAX_THREADS } from './cores.js';
import { WaterspoutError } from './errors.js';
import { isRecord } from './is-record.js';
import { suggest } from './nearest.js';
import type { Options } from './options.js';
import { preview } from './preview.js';

interface Rule {
  readonly schema: ZodMiniType;
  /** Completes "must be". */
  readonly expected: string;
}

const GIB = 2 ** 30;
const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];

const COUNT: Rule = { schema: int().check(gte(1)), expected: 'a whole number from 1' };

function between(least: number, most: number, note = ''): Rule {
  return { schema: int().check(gte(least), lte(most)), expected: `a whole number from ${least} to ${most}${note}` };
}

const RULES: Readonly<Record<keyof Options, Rule>> = {
  threads: between(0, MAX_THREADS),
  parallelism: { schema: custom(isRecord), expected: 'an object of task counts by component, such as { count: 4 }' },
  params: { schema: custom(isRecord), expected: "an object of plain data, such as { path: 'book.txt' }" },
  messageTimeoutMs: {
    schema: union([number().check(gt(0)), literal(Infinity)]),
    expected: 'a number above 0, or Infinity to turn timeouts off',
  },
  maxSpoutPending: { schema: union([COUNT.schema, literal('auto')]), expected: `'auto' or ${COUNT.expected}` },
  ringBytes: between(4096, GIB, ' (1 GiB)'),
  maxTupleBytes: between(1, GIB, ' (1 GiB)'),
  maxOverflowBytes: COUNT,
  maxCallBytes: COUNT,
  wait: { schema: literal(['adaptive', 'spin', 'park']), expected: "'adaptive', 'spin' or 'park'" },
  logger: {
    schema: custom((logger) => LOG_LEVELS.every((level) => typeof Object(logger)[level] === 'function')),
    expected: `an object with the methods ${LOG_LEVELS.join(', ')}`,
  },
  onFailure: { schema: custom((value) => typeof value === 'function'), expected: 'a function' },
};

const FOR_WORKER_PROCESSES = ['workers', 'transport', 'limits'];

/** `origin` says in errors where the options came from, when that is not the call to `start`. */
export function checkOptions(options: unknown, origin: string | null): Options {
  if (options === undefined) return {};
  const where = origin === null ? '' : ` in ${origin}`;
  if (!isRecord(options)) {
    throw invalidOption(`The options${where} must be an object, such as { threads: 2 }, but are ${preview(options)}`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined) checkOption(name, value, where);
  }
  for (const [id, tasks] of Object.entries(options.parallelism ?? {})) {
    if (tasks !== undefined) checkValue(COUNT, tasks, `parallelism of ${JSON.stringify(id)}${where}`);
  }
  return options;
}

function checkOption(name: string, value: unknown, where: string): void {
  if (name === 'workers' && value === 0) return;
  if (FOR_WORKER_PROCESSES.includes(name)) {
    // An object is not shown, since `transport` can hold a secret.
    const shown = typeof value === 'number' ? `: ${value}` : '';
    throw invalidOption(
      `The option ${name}${shown}${where} is not supported by this version, which runs a topology in one process. ` +
        'Leave it out, and use threads for more cores',
    );
  }
  if (!Object.hasOwn(RULES, name)) {
    throw invalidOption(`Unknown option ${JSON.stringify(name)}${where}. ${suggest(name, Object.keys(RULES))}`);
  }
  checkValue(RULES[name as keyof Options], value, `${name}${where}`);
}

function checkValue({ schema, expected }: Rule, value: unknown, what: string): void {
  if (!safeParse(schema, value).success) {
    throw invalidOption(`The option ${what} must be ${expected}, but is ${preview(value)}`);
  }
}

/** Tasks on the host's own thread get the clone too, so that no result depends on where a task runs. */
export function cloneParams(params: Readonly<Record<string, unknown>>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(params).map(([key, value]) => [key, cloneParam(key, value)]));
}

function cloneParam(key: string, value: unknown): unknown {
  try {
    return structuredClone(value);
  } catch (error) {
    throw invalidOption(
      `The option params has ${JSON.stringify(key)}: ${preview(value)}, which cannot be sent to a thread. ` +
        'Pass plain data, and make functions and connections in open',
      error,
    );
  }
}

export function invalidOption(message: string, cause?: unknown): WaterspoutError {
  return new WaterspoutError('INVALID_OPTION', message, { cause });
}
