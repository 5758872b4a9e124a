// Storm's DRPC over HTTP: POST /drpc/FUNCTION with the arguments as its body, or GET /drpc/FUNCTION[/ARGUMENTS].

import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { MIMEType } from 'node:util';
import { messageOf } from '../base/preview.js';
import { assertNotFromPage } from './browser-guard.js';
import { badRequest, DrpcError } from './errors.js';
import type { Service } from './service.js';

const PATH = /^\/drpc\/([^/?]+)(?:\/([^/?]+))?\/?(?:\?|$)/;

/** One request, and its response. */
export class HttpExchange {
  constructor(
    private readonly service: Service,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    /** Of the connection, since Node tells a pipelined response nothing until its turn has come. */
    private readonly departure: AbortSignal,
  ) {}

  async run(loopbackName: string | null): Promise<void> {
    const { request, response, service, departure } = this;
    try {
      assertNotFromPage(request.headers, loopbackName);
      const [name, args] = await this.readCall();
      service.track(once(response, 'close', { signal: departure }).catch(() => {}));
      this.respond(200, 'text/plain; charset=utf-8', await service.execute(name, args, departure));
    } catch (error) {
      const { status, type, message } = DrpcError.from(error);
      this.respond(status, 'application/json', JSON.stringify({ error: type, errorMessage: message }));
    }
  }

  private async readCall(): Promise<[name: string, args: string]> {
    const { method, url = '', headers } = this.request;
    const [, name, args = ''] = (PATH.exec(url) ?? []).map((part = '') => decoded(() => decodeURIComponent(part)));
    if (name === undefined) throw badRequest('The path must be /drpc/FUNCTION or /drpc/FUNCTION/ARGUMENTS', 404);
    if (method === 'GET') return [name, args];
    if (method !== 'POST' || args !== '') {
      this.response.setHeader('allow', args === '' ? 'GET, POST' : 'GET');
      throw badRequest('Use GET with the arguments in the path, or POST with them in the body', 405);
    }
    const body = await this.readBody();
    const charset = () => new MIMEType(headers['content-type'] || 'text/plain').params.get('charset') ?? 'utf-8';
    return [name, decoded(() => new TextDecoder(charset(), { fatal: true, ignoreBOM: true }).decode(body))];
  }

  private async readBody(): Promise<Buffer> {
    const { request } = this;
    this.assertFits(Number(request.headers['content-length'] ?? 0));
    if (request.headers.expect !== undefined) this.response.writeContinue();
    const chunks: Buffer[] = [];
    let byteLength = 0;
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      byteLength += chunk.length;
      this.assertFits(byteLength);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks, byteLength);
  }

  private assertFits(byteLength: number): void {
    const { maxRequestBytes } = this.service.limits;
    if (byteLength <= maxRequestBytes) return;
    throw badRequest(`The request is over maxRequestBytes (${maxRequestBytes}). DRPC is for small requests`, 413);
  }

  private respond(status: number, type: string, body: string): void {
    const { request, response } = this;
    // What is left of a refused body is dropped as it comes, so that a client which is still sending sees the answer.
    request.resume();
    response.writeHead(status, {
      'content-type': type,
      'content-length': Buffer.byteLength(body),
      'x-content-type-options': 'nosniff',
    });
    response.end(body);
  }
}

function decoded(decode: () => string): string {
  try {
    return decode();
  } catch (error) {
    throw badRequest(`The request is not valid text: ${messageOf(error)}`);
  }
}
