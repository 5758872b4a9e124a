// What `shellSpout` and `shellBolt` take.

import { fileURLToPath } from 'node:url';
import { WaterspoutError } from '../../base/errors.js';
import { isRecord } from '../../base/is-record.js';
import { preview } from '../../base/preview.js';
import type { Codec, Fields } from '../../index.js';
import { toJson } from '../wire/json.js';

/** Fields with types, or only their names, as Storm has them. */
export type ShellFields = Fields | readonly string[];
export type ShellStreams = Readonly<Record<string, ShellFields>>;
// biome-ignore lint/suspicious/noExplicitAny: a field with no type can be a key, and be used as whatever the child sends.
type Untyped = Codec<any>;
export type FieldsOf<F> = F extends readonly string[]
  ? { readonly [Name in F[number]]: Untyped }
  : F extends Fields
    ? F
    : never;
export type StreamsOf<S> = { readonly [Name in keyof S]: FieldsOf<S[Name]> };

export interface ChildOptions {
  /** The program and its arguments. No shell reads them. */
  command: readonly string[];
  /** The child's working folder. Default: ours. */
  cwd?: string | URL | undefined;
  /** Added to our environment. */
  env?: Readonly<Record<string, string>> | undefined;
  /** Given to the child as Storm's `conf`. */
  conf?: Readonly<Record<string, unknown>> | undefined;
  /** Default 'json'. */
  serializer?: 'json' | 'msgpack' | undefined;
  /**
   * False sends empty lists of task ids ahead of the emits, so that the child never waits for one. Its library must keep
   * those that come early, as `storm.py` and `storm.rb` do and `storm.js` does not. Default true.
   */
  taskIds?: boolean | undefined;
  /** How long a child that owes an answer may be silent before it is taken for dead. Default 30,000. */
  timeoutMs?: number | undefined;
  /** How long a child may take from its launch to its first answer after the handshake. Default 300,000. */
  startTimeoutMs?: number | undefined;
  /** A child that dies or hangs is replaced. Otherwise that ends the run. */
  restartable?: boolean | undefined;
}

export interface ShellOptions<F extends ShellFields, S extends ShellStreams> extends ChildOptions {
  output?: F;
  streams?: S;
  parallelism?: number | 'auto';
  fixedParallelism?: boolean;
  isolated?: boolean;
}

export type ChildSettings = ReturnType<typeof splitOptions>['child'];

/** Marks the definitions that run a child. It is registered, since a topology may use another copy of this package. */
export const SHELL: unique symbol = Symbol.for('waterspout.shell');

export function checkOption(maker: string, isValid: boolean, name: string, expected: string, value: unknown): void {
  if (isValid) return;
  throw new WaterspoutError('INVALID_TOPOLOGY', `${maker}: ${name} must be ${expected}, but is ${preview(value)}`);
}

function canBeSent(value: unknown): boolean {
  try {
    toJson(structuredClone(value));
    return true;
  } catch {
    return false;
  }
}

/** Checks the child's options. The engine checks the rest. */
export function splitOptions<Options extends ChildOptions>(maker: string, options: Options) {
  const check = checkOption.bind(null, maker);
  check(isRecord(options), 'its argument', "an object, such as { command: ['python3', 'split.py'] }", options);
  const { command, cwd, env = {}, conf = {}, serializer = 'json', taskIds = true, ...others } = options;
  const { timeoutMs = 30_000, startTimeoutMs = 300_000, restartable = false, ...rest } = others;
  const isCommand = Array.isArray(command) && command.every((word) => typeof word === 'string') && !!command[0];
  check(isCommand, 'command', "a program and its arguments, such as ['python3', 'split.py']", command);
  check(cwd === undefined || typeof cwd === 'string' || cwd instanceof URL, 'cwd', 'a path or a file URL', cwd);
  check(isRecord(env), 'env', 'an object of strings', typeof env);
  check(isRecord(conf), 'conf', 'an object', typeof conf);
  for (const [key, value] of Object.entries(conf))
    check(canBeSent(value), `conf[${JSON.stringify(key)}]`, 'data with no function or cycle in it', typeof value);
  check(serializer === 'json' || serializer === 'msgpack', 'serializer', "'json' or 'msgpack'", serializer);
  check(typeof taskIds === 'boolean', 'taskIds', 'true or false', taskIds);
  for (const [name, value] of Object.entries({ timeoutMs, startTimeoutMs })) {
    check(typeof value === 'number' && value > 0, name, 'a number of milliseconds above 0, or Infinity', value);
  }
  const folder = cwd instanceof URL ? fileURLToPath(cwd) : cwd;
  return {
    child: { command, cwd: folder, env, conf, serializer, taskIds, timeoutMs, startTimeoutMs, restartable },
    rest: { ...rest, restartable, [SHELL]: true },
  };
}
