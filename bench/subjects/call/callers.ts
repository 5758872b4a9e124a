// The ways to have another thread answer a request.

import { once } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { type Options, start, Topology } from 'waterspout';
import { onThread } from '../shared/on-thread.js';
import { SAMPLE_FIELDS, type Sample } from '../shared/samples.js';
import echo, { type Echo } from './echo.js';
import { openPool, type PoolParams } from './pools.js';

export type Way =
  | { readonly kind: 'waterspout'; readonly options?: Options; readonly timeoutMs?: number }
  | { readonly kind: 'postMessage' }
  | PoolParams;

export interface Caller {
  /** Waterspout gives a list of replies, and the others one. */
  call(request: Sample): Promise<Echo | Echo[]>;
  close(): Promise<unknown>;
}

const topology = new Topology('echo', import.meta.url);
const requests = topology.input('requests', { output: SAMPLE_FIELDS });
const replies = topology.bolt('echo', {
  inputs: [requests.localOrShuffleGrouping()],
  output: { id: 'number', sum: 'number' },
  parallelism: 'auto',
  open: () => ({ execute: (request, out) => out.emit(echo(request)) }),
});
const rpc = topology.rpc('echo', requests, replies);
export default topology;

export async function openCaller(way: Way): Promise<Caller> {
  if (way.kind === 'postMessage') return openBareThread();
  if (way.kind !== 'waterspout') return openPool(way, new URL('echo.js', import.meta.url));
  const app = await start(topology, { threads: 1, ...way.options });
  const options = way.timeoutMs === undefined ? undefined : { timeoutMs: way.timeoutMs };
  return { call: (request) => app.call(rpc, request, options), close: () => app.stop() };
}

/** For one call at a time, so it needs no ids and no queue. */
function openBareThread(): Caller {
  const { port1, port2 } = new MessageChannel();
  const ended = onThread(answerMessages, port2, [port2]);
  let settle: (reply: Echo) => void;
  port1.on('message', (reply) => settle(reply));
  return {
    call: (request) =>
      new Promise((resolve) => {
        settle = resolve;
        port1.postMessage(request);
      }),
    close() {
      port1.close();
      return ended;
    },
  };
}

export async function answerMessages(port: MessagePort): Promise<void> {
  port.on('message', (request) => port.postMessage(echo(request)));
  await once(port, 'close');
}
