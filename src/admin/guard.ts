// Who may ask what. Any web page can make its visitor's browser send a request to loopback, so that alone protects nothing.

import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isOwnName, WRONG_HOST } from '../base/listening.js';
import { type Reply, text } from './reply.js';

export type Access = 'probe' | 'read' | 'change';

export class Guard {
  constructor(
    private readonly loopbackName: string | null,
    private readonly token: string | null,
  ) {}

  /** Null if the request may go on. */
  refusalOf(headers: IncomingHttpHeaders, access: Access): Reply | null {
    const { loopbackName, token } = this;
    const { host = 'localhost', origin } = headers;
    const isOwnPage = origin === `http://${host}` || origin === `https://${host}`;
    if (loopbackName !== null) {
      if (!isOwnName(host, loopbackName)) return text(403, WRONG_HOST);
      if (origin !== undefined && !isOwnPage) return text(403, 'Other web pages may not use this server');
    }
    if (access === 'probe' || (access === 'read' && loopbackName !== null)) return null;
    if (token === null)
      return text(403, 'Changes need a token, and this run was started without WATERSPOUT_ADMIN_TOKEN');
    // A browser adds a password that it knows to any page's requests, so it counts for a change only from our own.
    const given = tokenIn(headers.authorization, access === 'read' || isOwnPage);
    if (given !== null && timingSafeEqual(digestOf(given), digestOf(token))) return null;
    return text(
      401,
      given === null ? "This needs the run's WATERSPOUT_ADMIN_TOKEN" : 'That is not the token of this run',
      {
        // Basic makes a browser ask for it.
        'www-authenticate': `${access === 'read' ? 'Basic' : 'Bearer'} realm="Waterspout"`,
      },
    );
  }
}

function tokenIn(authorization = '', takesPassword: boolean): string | null {
  const [, scheme = '', credentials] = /^(\w+) +(\S+)$/.exec(authorization) ?? [];
  if (scheme.toLowerCase() === 'bearer') return credentials;
  if (scheme.toLowerCase() !== 'basic' || !takesPassword) return null;
  const pair = Buffer.from(credentials, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}

const digestOf = (token: string) => createHash('sha256').update(token).digest();
