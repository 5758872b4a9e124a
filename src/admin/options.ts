import { custom } from 'zod/mini';
import { addressOf } from '../base/listening.js';
import { checkGroup, checkValue, invalidOption, type Rule } from '../base/option-rules.js';

export interface AdminOptions {
  /** A port, or 'HOST:PORT'. The host is 127.0.0.1 unless given. */
  listen: number | string;
  /** For every change, and beyond loopback for all but the probes. Default: `WATERSPOUT_ADMIN_TOKEN`. */
  token?: string | undefined;
  /** The deadline of a stop that is asked for here. Default 30,000. */
  stopTimeoutMs?: number | undefined;
}

const RULES: Readonly<Record<keyof AdminOptions, Rule>> = {
  listen: {
    schema: custom((given) => typeof given === 'number' || typeof given === 'string'),
    expected: "a port or an address, such as 9090 or '0.0.0.0:9090'",
  },
  token: {
    schema: custom((token) => typeof token === 'string' && /^[!-~]{16,}$/.test(token)),
    expected: 'at least 16 ASCII characters with no spaces, such as `openssl rand -hex 32` prints',
    isSecret: true,
  },
  stopTimeoutMs: {
    schema: custom((ms) => typeof ms === 'number' && ms >= 0),
    expected: 'a number from 0, or Infinity',
  },
};

/** A value that was read from a file may end with its newline. */
export function tokenFromEnvironment(): string | null {
  const token = process.env.WATERSPOUT_ADMIN_TOKEN?.trim();
  if (token) checkValue(RULES.token, token, 'WATERSPOUT_ADMIN_TOKEN');
  return token || null;
}

export function checkAdminOptions(given: unknown) {
  const { listen, token, stopTimeoutMs } = checkGroup<AdminOptions>(RULES, given, 'admin', '');
  if (listen === undefined) throw invalidOption(`The admin endpoint needs the option listen: ${RULES.listen.expected}`);
  return { address: addressOf(listen, 'An admin address'), token: token ?? tokenFromEnvironment(), stopTimeoutMs };
}
