import { custom } from 'zod/mini';
import { addressOf } from '../base/listening.js';
import { between, COUNT, checkGroup, invalidOption, type Rule } from '../base/option-rules.js';
import type { Address, Logger } from '../base/settings.js';
import { textLogger } from '../base/text-logger.js';

export type { Address };

export interface DrpcOptions {
  /** Each is a port, or 'HOST:PORT', and speaks both protocols. The host is 127.0.0.1 unless given. */
  listen: readonly (number | string)[];
  /** The names of the rpcs to serve. Default: all. */
  rpcs?: readonly string[] | undefined;
  /** An HTTP body, or a Thrift frame. Default 1 MiB, as in Storm. */
  maxRequestBytes?: number | undefined;
  /** For each address. Default 1,024. */
  maxConnections?: number | undefined;
  /** How long a client may take to send a request. Default 10,000. */
  receiveTimeoutMs?: number | undefined;
  /** Each call's deadline. Default 30,000. */
  timeoutMs?: number | undefined;
  /** Sends the message of a bolt's error to the client, instead of to `logger`. Default false. */
  exposeErrors?: boolean | undefined;
  /** Default: warnings are printed on standard error. */
  logger?: Logger | undefined;
}

export interface Limits {
  readonly maxRequestBytes: number;
  readonly maxConnections: number;
  readonly receiveTimeoutMs: number;
  readonly timeoutMs: number;
}

const DAY_MS = 24 * 60 * 60 * 1000;

const isList = (given: unknown): given is unknown[] => Array.isArray(given) && given.length > 0;

const RULES: Readonly<Record<keyof DrpcOptions, Rule>> = {
  listen: { schema: custom(isList), expected: "a list of ports or addresses, such as [3772, '0.0.0.0:3774']" },
  rpcs: {
    schema: custom((names) => isList(names) && names.every((name) => typeof name === 'string')),
    expected: 'a list of one name or more',
  },
  maxRequestBytes: between(1, 2 ** 28, ' (256 MiB)'),
  maxConnections: COUNT,
  receiveTimeoutMs: between(1, DAY_MS, ' (a day)'),
  timeoutMs: between(1, DAY_MS, ' (a day)'),
  exposeErrors: { schema: custom((flag) => typeof flag === 'boolean'), expected: 'true or false' },
  logger: { schema: custom((logger) => typeof Object(logger).warn === 'function'), expected: 'a logger, as for start' },
};

export function checkDrpcOptions(given: unknown) {
  const options = checkGroup<DrpcOptions>(RULES, given, 'drpc', '');
  if (!options.listen) throw invalidOption(`DRPC needs the option listen: ${RULES.listen.expected}`);
  const { maxRequestBytes = 2 ** 20, maxConnections = 1024, receiveTimeoutMs = 10_000, timeoutMs = 30_000 } = options;
  const limits: Limits = { maxRequestBytes, maxConnections, receiveTimeoutMs, timeoutMs };
  const { rpcs, exposeErrors = false, logger = textLogger('warn') } = options;
  return {
    addresses: options.listen.map((each) => addressOf(each, 'A DRPC address')),
    rpcs,
    limits,
    exposeErrors,
    logger,
  };
}
