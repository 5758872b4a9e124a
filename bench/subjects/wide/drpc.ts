// A function that gives its argument's length and end, served by DRPC or by node:http. The client has a thread.

import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { start, Topology } from 'waterspout';
import { serveDrpc } from 'waterspout/drpc';
import { openPool } from '../call/pools.js';
import { onThread } from '../shared/on-thread.js';
import { steadyRate, type Timing } from '../shared/steady-rate.js';
import answerTo from './ends.js';

export interface DrpcParams extends Timing {
  readonly way: 'http' | 'thrift' | 'node:http' | 'piscina' | 'piscina without atomics';
  /** The argument is `text`, that many times. */
  readonly text: string;
  readonly times: number;
}

const CONNECTIONS = 16;

const topology = new Topology('ends', import.meta.url);
const requests = topology.input('requests', { output: { args: 'string' } });
const replies = topology.bolt('answer', {
  inputs: [requests.shuffleGrouping()],
  output: { result: 'string' },
  open: () => ({ execute: ({ args }, out) => out.emit({ result: answerTo(args) }) }),
});
topology.rpc('ends', requests, replies);
export default topology;

interface Served {
  readonly port: number;
  close(): unknown;
}

async function serve(way: DrpcParams['way']): Promise<Served> {
  if (way === 'http' || way === 'thrift') {
    const app = await start(topology, { threads: 1 });
    const { addresses } = await serveDrpc(app, topology, { listen: [0], maxRequestBytes: 2 ** 21 });
    return { port: addresses[0].port, close: () => app.stop() };
  }
  if (way === 'node:http') return serveHttp((args, response) => response.end(answerTo(args)));
  const pool = await openPool<string, string>(
    { kind: 'piscina', threads: 1, tasksPerThread: CONNECTIONS, atomics: way === 'piscina' },
    new URL('ends.js', import.meta.url),
  );
  const { port, close } = await serveHttp(async (args, response) => response.end(await pool.call(args)));
  return { port, close: () => close().then(pool.close) };
}

async function serveHttp(answer: (args: string, response: ServerResponse) => unknown) {
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => answer(Buffer.concat(chunks).toString(), response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, close: () => once(server.close(), 'close') };
}

function sized(...parts: Buffer[]): Buffer {
  const whole = Buffer.concat([Buffer.alloc(4), ...parts]);
  whole.writeInt32BE(whole.length - 4);
  return whole;
}

/** The bytes of a request, and those that its response ends with. */
function exchangeOf({ way, text, times }: DrpcParams): [Buffer, Buffer] {
  const args = text.repeat(times);
  if (way !== 'thrift') {
    const head = `POST /drpc/ends HTTP/1.1\r\nhost: localhost\r\ncontent-length: ${Buffer.byteLength(args)}\r\n\r\n`;
    return [Buffer.from(head + args), Buffer.from(`\r\n\r\n${answerTo(args)}`)];
  }
  const hex = (digits: string) => Buffer.from(digits, 'hex');
  const string = (content: string) => sized(Buffer.from(content));
  const header = [hex('80010001'), string('execute'), hex('00000001')];
  return [
    sized(...header, hex('0b0001'), string('ends'), hex('0b0002'), string(args), hex('00')),
    Buffer.concat([hex('0b0000'), string(answerTo(args)), hex('00')]),
  ];
}

export async function keepCalling(params: DrpcParams & { port: number }): Promise<number> {
  const [request, ending] = exchangeOf(params);
  let answered = 0;
  let isOver = false;
  const sockets = Array.from({ length: CONNECTIONS }, () => {
    const socket = connect({ port: params.port, host: '127.0.0.1', noDelay: true });
    socket.write(request);
    // A response is short enough to come in one piece.
    return socket.on('data', (response: Buffer) => {
      if (!response.subarray(-ending.length).equals(ending)) throw new Error(`A wrong response: ${response}`);
      answered++;
      if (isOver) socket.destroy();
      else socket.write(request);
    });
  });
  const rate = await steadyRate(params, () => answered);
  isOver = true;
  await Promise.all(sockets.map((socket) => once(socket, 'close')));
  return rate;
}

export async function measure(params: DrpcParams) {
  const { port, close } = await serve(params.way);
  const rate = await onThread(keepCalling, { ...params, port });
  await close();
  return { rate };
}
