// Storm's DRPC over HTTP: POST /drpc/FUNCTION with the arguments as its body, or GET /drpc/FUNCTION[/ARGUMENTS].

import type { IncomingMessage, ServerResponse } from 'node:http';
import type { BrowserGuard } from './browser-guard.js';
import type { Client } from './client.js';
import { badRequest, DrpcError } from './errors.js';
import type { Outcome, Service } from './service.js';
import { segmentText, textOf } from './text.js';

const PATH = /^\/drpc\/([^/?]+)(?:\/([^/?]+))?\/?(?:\?|$)/;

/** One request, and its response. It uses callbacks, since iterating over a body costs more than the call. */
export class HttpExchange {
  private name = '';
  /** Null once the body is refused. */
  private chunks: Buffer[] | null = [];
  private bodyBytes = 0;

  constructor(
    private readonly service: Service,
    private readonly client: Client,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {}

  start(guard: BrowserGuard): void {
    try {
      guard.check(this.request.headers);
      this.route();
    } catch (error) {
      this.refuse(error);
    }
  }

  private route(): void {
    const { request, response } = this;
    const { method, url = '', headers } = request;
    const path = PATH.exec(url);
    if (path === null) throw badRequest('The path must be /drpc/FUNCTION or /drpc/FUNCTION/ARGUMENTS', 404);
    this.name = segmentText(path[1]);
    if (method === 'GET') {
      this.call(segmentText(path[2]));
    } else if (method === 'POST' && path[2] === undefined) {
      this.assertFits(Number(headers['content-length'] ?? 0));
      if (headers.expect !== undefined) response.writeContinue();
      request.on('data', (chunk) => this.addToBody(chunk)).on('end', () => this.endBody());
    } else {
      response.setHeader('allow', path[2] === undefined ? 'GET, POST' : 'GET');
      throw badRequest('Use GET with the arguments in the path, or POST with them in the body', 405);
    }
  }

  private addToBody(chunk: Buffer): void {
    if (this.chunks === null) return;
    this.bodyBytes += chunk.length;
    try {
      this.assertFits(this.bodyBytes);
      this.chunks.push(chunk);
    } catch (error) {
      this.refuse(error);
    }
  }

  private endBody(): void {
    const { chunks } = this;
    if (chunks === null) return;
    try {
      this.call(textOf(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks), this.request.headers['content-type']));
    } catch (error) {
      this.refuse(error);
    }
  }

  private assertFits(byteLength: number): void {
    const { maxRequestBytes } = this.service.limits;
    if (byteLength <= maxRequestBytes) return;
    throw badRequest(`The request is over maxRequestBytes (${maxRequestBytes}). DRPC is for small requests`, 413);
  }

  private call(args: string): void {
    const { client } = this;
    client.unanswered++;
    this.response.on('finish', client.answered);
    void this.service.execute(this.name, args, client).then((outcome) => this.respond(outcome));
  }

  /** What is left of the body is dropped as it comes, so that a client which is still sending sees the answer. */
  private refuse(error: unknown): void {
    this.chunks = null;
    this.request.resume();
    this.respond(DrpcError.from(error));
  }

  private respond(outcome: Outcome): void {
    if (typeof outcome === 'string') this.write(200, 'text/plain; charset=utf-8', outcome);
    else
      this.write(
        outcome.status,
        'application/json',
        JSON.stringify({ error: outcome.type, errorMessage: outcome.message }),
      );
  }

  private write(status: number, type: string, body: string): void {
    const length = String(Buffer.byteLength(body));
    this.response.writeHead(status, [
      'Content-Type',
      type,
      'Content-Length',
      length,
      'X-Content-Type-Options',
      'nosniff',
    ]);
    this.response.end(body);
  }
}
