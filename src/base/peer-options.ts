import { invalidOption } from './option-rules.js';
import { preview } from './preview.js';
import type { Address, Settings } from './settings.js';

/** `HOST:PORT`, with an IPv6 host in brackets. Null if it is not that. */
export function parseAddress(text: string): Address | null {
  const [, bracketed, plain, port] = /^(?:\[([^\]\s]+)\]|([^:[\]\s]+)):(\d{1,5})$/.exec(text.trim()) ?? [];
  return Number(port) >= 1 && Number(port) <= 65_535 ? { host: bracketed ?? plain, port: Number(port) } : null;
}

/** Checks that `peers`, `index` and `workers` fit together. */
export function resolvePeers(
  peers: readonly string[] | undefined,
  index: number | undefined,
  workers: number,
): readonly Address[] | null {
  if (peers === undefined) {
    if (index !== undefined)
      throw invalidOption('The option index says which of the peers this is, but peers is not given');
    return null;
  }
  if (workers > 0)
    throw invalidOption(
      'Each peer is one worker, so the options peers and workers do not go together. Leave out workers',
    );
  if (index === undefined || index >= peers.length) {
    throw invalidOption(
      `With ${peers.length} peers, the option index must say which this is, from 0 to ${peers.length - 1}, but is ${preview(index)}`,
    );
  }
  return peers.map((text, at) => {
    const address = parseAddress(text);
    if (address === null)
      throw invalidOption(`The option peers takes HOST:PORT, or [IPV6]:PORT, but has ${preview(text)}`);
    if (peers.indexOf(text) < at)
      throw invalidOption(`The option peers has ${preview(text)} twice. Each peer needs an address of its own`);
    return address;
  });
}

/** On loopback too: worker 0 gives the run's params and tuples to whoever joins as a peer. */
export function checkPeersHaveSecret({ peers, transport, waivesSecret }: Settings): void {
  if (peers === null || transport.secret !== null || waivesSecret) return;
  throw invalidOption(
    'A peer needs a secret, or any process that can reach it could join the run. ' +
      'Set WATERSPOUT_SECRET or transport.secret to the same on all, such as `openssl rand -hex 32` prints',
  );
}
