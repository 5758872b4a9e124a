// Node parses the HTTP. Ours are the choice of protocol, the path, the charset and the arguments.

import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { functionsOf } from '../../../src/drpc/functions.js';
import { Listener } from '../../../src/drpc/listener.js';
import { checkDrpcOptions } from '../../../src/drpc/options.js';
import { Service } from '../../../src/drpc/service.js';
import { Topology } from '../../../src/topology/topology.js';
import { exchange } from '../exchange.js';

const topology = new Topology('fuzz', import.meta.url);
for (const [name, output] of Object.entries({ text: { text: 'string' }, json: { text: 'string?' } })) {
  const input = topology.input(name, { output });
  topology.rpc(name, input, input);
}
const echo = { call: async (_rpc, { text }) => [{ text: typeof text === 'string' ? text : null }] };
const { addresses, limits } = checkDrpcOptions({ listen: [0] });
const listener = new Listener(new Service(echo, functionsOf(topology, undefined), limits));
const { port } = await listener.listen(addresses[0]);

const HEADERS = 'Host: localhost:80\r\nConnection: close\r\n';
const post = (name, body, charset) =>
  Buffer.concat([
    Buffer.from(`POST /drpc/${name} HTTP/1.1\r\n${HEADERS}Content-Type: text/plain; charset=${charset}\r\n`),
    Buffer.from(`Content-Length: ${body.length}\r\n\r\n`),
    body,
  ]);
const FORMS = {
  path: (text) => Buffer.from(`GET /drpc/text/${encodeURIComponent(text)}?q HTTP/1.1\r\n${HEADERS}\r\n`),
  body: (text) => post('text', Buffer.from(text), 'utf-8'),
  wide: (text) => post('text', Buffer.from(text, 'utf16le'), 'utf-16le'),
  json: (text) => post('json', Buffer.from(JSON.stringify({ text })), 'utf-8'),
};

class Refused extends Error {}

export default {
  samples: fc.record({ form: fc.constantFrom(...Object.keys(FORMS)), text: fc.string({ unit: 'binary' }) }),
  tokens: [
    '%',
    '%ff',
    '/',
    '?',
    '[',
    '"',
    ';',
    '\r\nExpect: 100-continue',
    '\r\nTransfer-Encoding: chunked',
    '\r\n\r\n',
  ],
  write: ({ form, text }) => FORMS[form](text),
  async read(bytes) {
    const answer = String(await exchange(port, bytes));
    const status = Number(/^(?:HTTP\/1\.1 100 .*\r\n\r\n)?HTTP\/1\.1 (\d+)/.exec(answer)?.[1] ?? 400);
    assert(status < 500, answer);
    if (status !== 200) throw new Refused();
    return answer.slice(answer.indexOf('\r\n\r\n') + 4);
  },
  expected: ({ form, text }) => (form === 'json' ? JSON.stringify([{ text }]) : text),
  isRefusal: (error) => error instanceof Refused,
};
