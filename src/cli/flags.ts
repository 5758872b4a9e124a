import { InvalidArgumentError, Option } from 'commander';
import { isRecord } from '../base/is-record.js';
import type { Options } from '../base/options.js';
import { messageOf } from '../base/preview.js';
import { LOG_THRESHOLDS, type LogThreshold } from '../base/text-logger.js';
import { adminFlag } from './admin.js';
import { drpcFlag } from './drpc.js';
import { type FluxOptions, fluxFlags } from './flux.js';

type Pairs = Readonly<Record<string, unknown>>;

const OFF = /^(?:0|false|no|off|)$/i;

/** As commander gives them. Those that are not named here are settings, under the names that `start` knows. */
export interface RunFlags extends FluxOptions {
  readonly dryRun?: boolean;
  readonly logLevel: LogThreshold;
  readonly stopTimeoutMs: number;
  readonly peers?: readonly string[];
  readonly admin?: string;
  readonly drpc?: readonly string[];
  readonly param?: Pairs;
  readonly params?: Pairs;
}

/** What a rebalance can change. `defaults` are for the help. */
export function sizeFlags(defaults?: Readonly<Record<'threads' | 'workers', string>>): Option[] {
  const [threads, workers] = [defaults?.threads, defaults?.workers].map((text) => (text ? ` (default: ${text})` : ''));
  return [
    setting('--threads <count>', `executor threads per worker; 0 runs every task on the main thread${threads}`),
    setting('--workers <count>', `worker processes; with 0 the run is one process${workers}`),
    new Option('--parallelism <name=count>', "a component's number of tasks; repeatable").argParser(
      pairParser(numberOrText),
    ),
  ];
}

export function deadlineFlag(flag: string, description: string): Option {
  return new Option(flag, `${description}, or Infinity`).argParser(parseDuration).default(30_000);
}

export function runFlags(): Option[] {
  return [
    ...sizeFlags({ threads: 'the usable cores', workers: '0' }),
    new Option('--peers <host:port,...>', "every worker's address, to run as one of several peers").argParser((text) =>
      text.split(','),
    ),
    setting('--index <number>', 'which of the peers this is, from 0'),
    new Option('--param <key=value>', 'a string in params; repeatable').argParser(pairParser(String)),
    new Option('--params <json>', 'params of any type, as a JSON object').argParser(parseParams),
    setting('--message-timeout-ms <ms>', "how long a tuple's tree may take, or Infinity"),
    setting('--load-timeout-ms <ms>', 'how long a worker may take to connect, and a thread to load the module'),
    setting('--max-spout-pending <count>', 'tracked tuples in flight per spout task, or auto'),
    setting('--ring-bytes <bytes>', 'the size of each ring between two threads'),
    setting('--max-tuple-bytes <bytes>', 'the largest tuple'),
    setting('--max-overflow-bytes <bytes>', 'what one task may emit while downstream is full'),
    setting('--max-call-bytes <bytes>', 'the largest request of a call, and its replies together'),
    setting('--wait <strategy>', 'what an idle thread does: adaptive, spin or park'),
    adminFlag(),
    drpcFlag(),
    setting('--transport-batch-bytes <bytes>', 'how much is gathered into one write to a socket'),
    setting('--transport-buffer-bytes <bytes>', "the kernel's buffers for each socket"),
    setting('--transport-flush-interval-ms <ms>', 'the longest that a tuple waits for its batch to fill'),
    setting('--transport-send-threads <count>', 'threads that write to sockets; with 0 each executor does'),
    setting('--transport-receive-threads <count>', 'threads that read from sockets; with 0 each executor does'),
    setting('--transport-heartbeat-timeout-ms <ms>', 'how long a link may be silent before it is taken for dead'),
    setting('--limits-cpus <cores>', "each worker process's CPU time, such as 1.5"),
    setting('--limits-memory-bytes <bytes>', "each worker process's memory"),
    setting('--limits-heap-bytes <bytes>', "each thread's heap"),
    ...fluxFlags(),
    new Option('--dry-run', 'check the topology and the flags, print the plan, and exit'),
    new Option('--log-level <level>', 'the least level that is logged').choices(LOG_THRESHOLDS).default('info'),
    deadlineFlag('--stop-timeout-ms <ms>', 'how long a drain may take after a signal'),
  ].map(withVariable);
}

/** Commander turns a switch on for any value of its variable, 'false' too. */
function withVariable(flag: Option): Option {
  const name = `WATERSPOUT_${flag.name().replaceAll('-', '_').toUpperCase()}`;
  return flag.isBoolean() && OFF.test(process.env[name] ?? 'unset') ? flag : flag.env(name);
}

/** Only what was given, so that the topology's own defaults hold for the rest. `start` checks the values. */
export function optionsOf({ dryRun, filter, envFilter, resources, ...flags }: RunFlags): Options {
  const { logLevel, stopTimeoutMs, admin, drpc, param, params, ...settings } = flags;
  const options = nest(settings);
  return param || params ? { ...options, params: { ...params, ...param } } : options;
}

/** `transportBatchBytes` becomes `transport.batchBytes`. */
function nest(settings: object): Options {
  const options: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(settings)) {
    const [, group, initial, rest] = /^(transport|limits)(.)(.*)$/.exec(name) ?? [];
    if (group === undefined) options[name] = value;
    else options[group] = { ...(options[group] as object), [initial.toLowerCase() + rest]: value };
  }
  return options;
}

function setting(flag: string, description: string): Option {
  return new Option(flag, description).argParser(numberOrText);
}

/** Text that is no number stays text: it is either a word such as 'auto', or something for `start` to quote. */
function numberOrText(text: string): number | string {
  return text.trim() === '' || Number.isNaN(Number(text)) ? text : Number(text);
}

function pairParser(parseValue: (text: string) => unknown): (text: string, earlier?: Pairs) => Pairs {
  return (text, earlier) => {
    const equalsAt = text.indexOf('=');
    if (equalsAt < 1) throw new InvalidArgumentError('It needs a name, then "=", then a value.');
    return { ...earlier, [text.slice(0, equalsAt)]: parseValue(text.slice(equalsAt + 1)) };
  };
}

function parseParams(text: string, earlier?: Pairs): Pairs {
  let params: unknown;
  try {
    params = JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
  if (isRecord(params)) return { ...earlier, ...params };
  throw new InvalidArgumentError('It must be a JSON object, such as {"limit":10}.');
}

function parseDuration(text: string): number {
  const durationMs = Number(text);
  if (durationMs > 0) return durationMs;
  throw new InvalidArgumentError('It must be a number of milliseconds above 0.');
}
