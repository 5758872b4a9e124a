// What each option of a run must be.

import { array, custom, gt, gte, literal, lte, maxLength, minLength, number, string, union } from 'zod/mini';
import { MAX_THREADS } from './cores.js';
import { isRecord } from './is-record.js';
import { between, COUNT, checkGroup, checkValue, invalidOption, type Rule } from './option-rules.js';
import type { Change, LimitOptions, Options } from './options.js';
import { preview } from './preview.js';
import { checkTransport } from './transport-options.js';

const MAX_WORKERS = 256;
const GIB = 2 ** 30;
const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];

const TIMEOUT: Rule = {
  schema: union([number().check(gt(0)), literal(Infinity)]),
  expected: 'a number above 0, or Infinity to turn timeouts off',
};

const RULES: Readonly<Record<keyof Options, Rule>> = {
  threads: between(0, MAX_THREADS),
  workers: between(0, MAX_WORKERS),
  peers: {
    schema: array(string()).check(minLength(1), maxLength(MAX_WORKERS)),
    expected: `a list of 1 to ${MAX_WORKERS} addresses, such as ['10.0.0.1:6700', '10.0.0.2:6700']`,
  },
  index: between(0, MAX_WORKERS - 1),
  transport: { schema: custom(isRecord), expected: 'an object, such as { batchBytes: 65536 }', isSecret: true },
  limits: { schema: custom(isRecord), expected: 'an object, such as { heapBytes: 2 ** 30 }' },
  parallelism: { schema: custom(isRecord), expected: 'an object of task counts by component, such as { count: 4 }' },
  params: {
    schema: custom(isRecord),
    expected: "an object of plain data, such as { path: 'book.txt' }",
    isSecret: true,
  },
  messageTimeoutMs: TIMEOUT,
  loadTimeoutMs: TIMEOUT,
  maxSpoutPending: { schema: union([COUNT.schema, literal('auto')]), expected: `'auto' or ${COUNT.expected}` },
  ringBytes: between(4096, GIB, ' (1 GiB)'),
  maxTupleBytes: between(1, GIB, ' (1 GiB)'),
  maxOverflowBytes: COUNT,
  maxCallBytes: COUNT,
  wait: { schema: literal(['adaptive', 'spin', 'park']), expected: "'adaptive', 'spin' or 'park'" },
  logger: {
    schema: custom((logger) => LOG_LEVELS.every((level) => typeof Object(logger)[level] === 'function')),
    expected: `an object with the methods ${LOG_LEVELS.join(', ')}`,
    isSecret: true,
  },
  onFailure: { schema: custom((value) => typeof value === 'function'), expected: 'a function' },
};

const LIMIT_RULES: Readonly<Record<keyof LimitOptions, Rule>> = {
  // The kernel's least quota is a hundredth of its period.
  cpus: { schema: number().check(gte(0.01), lte(4096)), expected: 'a number of cores from 0.01 to 4096, such as 1.5' },
  memoryBytes: between(32 * 2 ** 20, 2 ** 46, ' (32 MiB to 64 TiB)'),
  heapBytes: between(16 * 2 ** 20, 2 ** 40, ' (16 MiB to 1 TiB)'),
};

/** `origin` says in errors where the options came from, when that is not the call to `start`. */
export function checkOptions(given: unknown, origin: string | null): Options {
  const where = origin === null ? '' : ` in ${origin}`;
  const options = checkGroup<Options>(RULES, given, null, where);
  checkTransport(options.transport, where);
  checkGroup<LimitOptions>(LIMIT_RULES, options.limits, 'limits', where);
  for (const [id, tasks] of Object.entries(options.parallelism ?? {})) {
    if (tasks !== undefined) checkValue(COUNT, tasks, `parallelism of ${JSON.stringify(id)}${where}`);
  }
  return options;
}

/** Returns a copy, since the change may have to wait for its turn. */
export function checkChange(given: unknown): Change {
  const { parallelism, threads, workers } = RULES;
  if (!isRecord(given))
    throw invalidOption(`rebalance takes an object, such as { parallelism: { count: 4 } }, not ${preview(given)}`);
  checkGroup<Change>({ parallelism, threads, workers }, given, null, ' of rebalance');
  const change = checkOptions(given, null);
  return { ...change, parallelism: { ...change.parallelism } };
}
