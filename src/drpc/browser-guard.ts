// Any web page can make its visitor's browser send a request to loopback, so the address alone protects nothing.

import type { IncomingHttpHeaders } from 'node:http';
import { isOwnName, WRONG_HOST } from '../base/listening.js';
import { badRequest } from './errors.js';

export class BrowserGuard {
  /** Clients send the same one again and again. */
  private acceptedHost = 'localhost';

  /** `loopbackName` is the host that the server was told to listen on, or null if that is beyond loopback. */
  constructor(private readonly loopbackName: string | null) {}

  check(headers: IncomingHttpHeaders): void {
    if (isFromPage(headers)) {
      throw badRequest(
        'Web pages may not call DRPC. A client that is no browser must send no Origin, and no User-Agent of a browser',
        403,
      );
    }
    const { host = 'localhost' } = headers;
    if (this.loopbackName === null || host === this.acceptedHost) return;
    if (!isOwnName(host, this.loopbackName)) throw badRequest(WRONG_HOST, 403);
    this.acceptedHost = host;
  }
}

/** Browsers leave Sec-Fetch-Site out for plain HTTP to most addresses. 'none' is an address that the user typed. */
function isFromPage({ origin, 'sec-fetch-site': site, 'user-agent': agent = '' }: IncomingHttpHeaders): boolean {
  return origin !== undefined || (site === undefined ? agent.startsWith('Mozilla/') : site !== 'none');
}
