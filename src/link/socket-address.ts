import { WaterspoutError } from '../base/errors.js';

export function formatAddress(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** The host's addresses as they are now. Throws INVALID_OPTION if one is beyond loopback and there is no secret. */
export async function resolveHost(host: string, port: number, secret: string | null): Promise<string[]> {
  if (host === '' || !Number.isInteger(port) || port < 0 || port > 65_535) {
    throw new WaterspoutError(
      'INVALID_OPTION',
      `"${formatAddress(host, port)}" is not an address. Give a host, and a port from 0 to 65535.`,
    );
  }
  const [{ lookup }, { BlockList }] = await Promise.all([import('node:dns/promises'), import('node:net')]);
  const found = await lookup(host, { all: true });
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8, 'ipv4');
  loopback.addAddress('::1', 'ipv6');
  const exposed = found.find(({ address, family }) => !loopback.check(address, family === 6 ? 'ipv6' : 'ipv4'));
  if (exposed && secret === null) {
    const name = exposed.address === host ? host : `${host} (${exposed.address})`;
    throw new WaterspoutError(
      'INVALID_OPTION',
      `${name} is not a loopback address, so it needs a secret. Set WATERSPOUT_SECRET or transport.secret on both sides.`,
    );
  }
  return found.map(({ address }) => address);
}
