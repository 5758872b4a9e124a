// What every side's proxy shares: its parameters, its routing, and how the suite talks to it.

import { once } from 'node:events';
import { regionOf } from '../../../examples/support/orders.js';

export interface ProxyParams {
  readonly brokers: string;
  readonly input: string;
  /** Names the group, and begins the names of the output topics. */
  readonly name: string;
  /** How many more times each record is parsed. */
  readonly rounds?: number;
}

export const COMMIT_MS = 1000;
/** So that a peer's two processes share the partitions out before the warm-up is over. */
export const HEARTBEAT_MS = 300;

/** Throws for a bad order. */
export function parse(value: Buffer | null, rounds = 0): string {
  for (let round = 0; round < rounds; round++) regionOf(value);
  return regionOf(value);
}

export function outputFor(value: Buffer | null, { name, rounds }: ProxyParams): string {
  try {
    return `${name}-${parse(value, rounds)}`;
  } catch {
    return `${name}-dead`;
  }
}

/** Answers each message with the CPU seconds used so far, until the suite disconnects. */
export async function serve(stop: () => Promise<unknown>): Promise<object> {
  const answer = () => {
    const { user, system } = process.cpuUsage();
    process.send?.((user + system) / 1e6);
  };
  process.on('message', answer);
  answer();
  await once(process, 'disconnect');
  await stop();
  return {};
}
