import { InvalidArgumentError, Option } from 'commander';
import type { Options } from '../base/options.js';
import { messageOf } from '../base/preview.js';
import { drpcFlag } from './drpc.js';
import { LOG_THRESHOLDS, type LogThreshold } from './logger.js';

type Pairs = Readonly<Record<string, unknown>>;

/** As commander gives them. Those that are not named here are settings, under the names that `start` knows. */
export interface RunFlags {
  readonly logLevel: LogThreshold;
  readonly stopTimeoutMs: number;
  readonly drpc?: readonly string[];
  readonly param?: Pairs;
  readonly params?: Pairs;
}

export function runFlags(): Option[] {
  return [
    setting('--threads <count>', 'executor threads; 0 runs every task on the main thread (default: the usable cores)'),
    setting('--workers <count>', 'worker processes; only 0, this process alone, is supported'),
    new Option('--parallelism <name=count>', "a component's number of tasks; repeatable").argParser(
      pairParser(numberOrText),
    ),
    new Option('--param <key=value>', 'a string in params; repeatable').argParser(pairParser(String)),
    new Option('--params <json>', 'params of any type, as a JSON object').argParser(parseParams),
    setting('--message-timeout-ms <ms>', "how long a tuple's tree may take, or Infinity"),
    setting('--max-spout-pending <count>', 'tracked tuples in flight per spout task, or auto'),
    setting('--ring-bytes <bytes>', 'the size of each ring between two threads'),
    setting('--max-tuple-bytes <bytes>', 'the largest tuple'),
    setting('--max-overflow-bytes <bytes>', 'what one task may emit while downstream is full'),
    setting('--wait <strategy>', 'what an idle thread does: adaptive, spin or park'),
    drpcFlag(),
    new Option('--log-level <level>', 'the least level that is logged').choices(LOG_THRESHOLDS).default('info'),
    new Option('--stop-timeout-ms <ms>', 'how long a drain may take after a signal, or Infinity')
      .argParser(parseDuration)
      .default(30_000),
  ];
}

/** Only what was given, so that the topology's own defaults hold for the rest. `start` checks the values. */
export function optionsOf({ logLevel, stopTimeoutMs, drpc, param, params, ...settings }: RunFlags): Options {
  return param || params ? { ...settings, params: { ...params, ...param } } : settings;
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
  if (typeof params === 'object' && params !== null && !Array.isArray(params)) return { ...earlier, ...params };
  throw new InvalidArgumentError('It must be a JSON object, such as {"limit":10}.');
}

function parseDuration(text: string): number {
  const durationMs = Number(text);
  if (durationMs > 0) return durationMs;
  throw new InvalidArgumentError('It must be a number of milliseconds above 0.');
}
