import { custom, gte, number } from 'zod/mini';
import { between, checkGroup, type Rule } from './option-rules.js';
import type { TransportSettings } from './settings.js';

export interface TransportOptions {
  /** How much is gathered into one write while there is more to send. Default 256 KiB. */
  batchBytes?: number | undefined;
  /** The kernel's send and receive buffers for each socket. By default it tunes them itself. */
  bufferBytes?: number | undefined;
  /** The longest that a tuple waits for its batch to fill. Checked between calls to users' code. Default 0.25. */
  flushIntervalMs?: number | undefined;
  /** Default 0: each executor drives its own sockets. */
  sendThreads?: number | undefined;
  receiveThreads?: number | undefined;
  /** A link that has heard nothing for this long is dead. Default 10,000. */
  heartbeatTimeoutMs?: number | undefined;
  /**
   * At least 32 bytes. No flag, since others can read a command line: `WATERSPOUT_SECRET`.
   * False is for loopback only, and lets any process of the machine connect.
   */
  secret?: string | false | undefined;
}

const MIB = 2 ** 20;
const SHORTEST_SECRET_BYTES = 32;

const RULES: Readonly<Record<keyof TransportOptions, Rule>> = {
  batchBytes: between(256, 16 * MIB, ' (16 MiB)'),
  bufferBytes: between(4096, 1024 * MIB, ' (1 GiB)'),
  flushIntervalMs: { schema: number().check(gte(0)), expected: 'a finite number from 0' },
  sendThreads: between(0, 64),
  receiveThreads: between(0, 64),
  heartbeatTimeoutMs: between(100, 2 ** 31 - 1),
  secret: {
    schema: custom(
      (secret) =>
        secret === false || (typeof secret === 'string' && Buffer.byteLength(secret) >= SHORTEST_SECRET_BYTES),
    ),
    expected: `a string of at least ${SHORTEST_SECRET_BYTES} bytes, such as \`openssl rand -hex 32\` prints`,
    isSecret: true,
  },
};

export function checkTransport(given: unknown, where = ''): TransportOptions {
  return checkGroup(RULES, given, 'transport', where);
}

/** Checks the options and fills in the rest. Throws INVALID_OPTION. */
export function resolveTransport(given: unknown): TransportSettings {
  const options = checkTransport(given);
  const { secret } =
    options.secret === undefined
      ? checkTransport({ secret: process.env.WATERSPOUT_SECRET || undefined }, ' in WATERSPOUT_SECRET')
      : options;
  return {
    batchBytes: options.batchBytes ?? 256 * 1024,
    bufferBytes: options.bufferBytes ?? null,
    flushIntervalMs: options.flushIntervalMs ?? 0.25,
    sendThreads: options.sendThreads ?? 0,
    receiveThreads: options.receiveThreads ?? 0,
    heartbeatTimeoutMs: options.heartbeatTimeoutMs ?? 10_000,
    secret: secret || null,
  };
}
