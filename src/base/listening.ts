// What the HTTP servers have in common: their addresses, and knowing when they are on loopback.

import { once } from 'node:events';
import { type AddressInfo, isIP, type Server } from 'node:net';
import { invalidOption } from './option-rules.js';
import { messageOf, preview } from './preview.js';
import type { Address } from './settings.js';

const ADDRESS = /^(?:(?:\[(?<ipv6>[^\]]+)\]|(?<name>[^:[\]]+)):)?(?<port>\d{1,5})$/;
const LOOPBACK = /^(?:(?:::ffff:)?127\.|::1$)/;

export const WRONG_HOST = 'This server is on loopback, so the Host header must be localhost or an IP address';

export interface Listening {
  /** With the port that the system chose for a 0. */
  readonly address: Address;
  /** The host that it was told to listen on, or null if that is beyond loopback. */
  readonly loopbackName: string | null;
}

/** `[HOST:]PORT`. `what` begins the error, as in 'A DRPC address'. */
export function addressOf(given: number | string, what: string): Address {
  const { ipv6, name, port } = ADDRESS.exec(String(given))?.groups ?? {};
  if (Number(port) <= 65_535) return { host: ipv6 ?? name ?? '127.0.0.1', port: Number(port) };
  throw invalidOption(`${what} is a port up to 65535, HOST:PORT or [IPV6]:PORT, not ${preview(given)}`);
}

/** `who` names the server in the error. */
export async function listenOn(server: Server, { host, port }: Address, who: string): Promise<Listening> {
  await once(server.listen(port, host), 'listening').catch((cause) => {
    throw invalidOption(`${who} cannot listen on port ${port} of ${host}: ${messageOf(cause)}`, cause);
  });
  const bound = server.address() as AddressInfo;
  return {
    address: { host: bound.address, port: bound.port },
    loopbackName: LOOPBACK.test(bound.address) ? host : null,
  };
}

/** A page whose own name has been pointed at loopback counts as of the same origin, and only Host gives it away. */
export function isOwnName(host: string, loopbackName: string): boolean {
  const name = host.replace(/:\d*$/, '').replace(/^\[|\]$/g, '');
  return isIP(name) !== 0 || ['localhost', loopbackName.toLowerCase()].includes(name.toLowerCase());
}
