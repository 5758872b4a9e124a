// Any web page can make its visitor's browser send a request to loopback, so the address alone protects nothing.

import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { badRequest } from './errors.js';

/** `loopbackName` is the host that the server was told to listen on, or null if that is beyond loopback. */
export function assertNotFromPage(headers: IncomingHttpHeaders, loopbackName: string | null): void {
  if (isFromPage(headers)) {
    throw badRequest(
      'Web pages may not call DRPC. A client that is no browser must send no Origin, and no User-Agent of a browser',
      403,
    );
  }
  if (loopbackName !== null && !isOwnName(headers.host ?? 'localhost', loopbackName)) {
    throw badRequest('This server is on loopback, so the Host header must be localhost or an IP address', 403);
  }
}

/** Browsers leave Sec-Fetch-Site out for plain HTTP to most addresses. 'none' is an address that the user typed. */
function isFromPage({ origin, 'sec-fetch-site': site, 'user-agent': agent = '' }: IncomingHttpHeaders): boolean {
  return origin !== undefined || (site === undefined ? agent.startsWith('Mozilla/') : site !== 'none');
}

/** A page whose own name has been pointed at loopback counts as of the same origin, and only Host gives it away. */
function isOwnName(host: string, loopbackName: string): boolean {
  const name = host.replace(/:\d*$/, '').replace(/^\[|\]$/g, '');
  return isIP(name) !== 0 || ['localhost', loopbackName.toLowerCase()].includes(name.toLowerCase());
}
