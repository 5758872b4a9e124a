import { setTimeout as sleep } from 'node:timers/promises';
import type { App, Topology } from '../index.js';
import { Discretion } from './discretion.js';
import { functionsOf } from './functions.js';
import { Listener } from './listener.js';
import { type Address, checkDrpcOptions, type DrpcOptions } from './options.js';
import { Service } from './service.js';

export type { Address, DrpcOptions };

export interface DrpcServer extends AsyncDisposable {
  /** In the order of `listen`, with the port that the system chose for each 0. */
  readonly addresses: readonly Address[];
  /** Takes no more calls, answers those under way, and hangs up. The end of the run does the same. */
  close(): Promise<void>;
}

/** At a close, how long after the last call's deadline a client may still be reading its answer. */
const LAST_ANSWER_MS = 1000;

/** Serves the rpcs of a running topology to Storm's DRPC clients, over HTTP and Thrift. */
export async function serveDrpc(app: App, topology: Topology, options: DrpcOptions): Promise<DrpcServer> {
  const { addresses, rpcs, limits, exposeErrors, logger } = checkDrpcOptions(options);
  const service = new Service(app, functionsOf(topology, rpcs), limits, exposeErrors ? null : new Discretion(logger));
  const listeners = addresses.map(() => new Listener(service));
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= closeAll(service, listeners));
  const bound: Address[] = [];
  try {
    for (const [index, listener] of listeners.entries()) bound.push(await listener.listen(addresses[index]));
  } catch (error) {
    await close();
    throw error;
  }
  app.done.then(close, close);
  return { addresses: bound, close, [Symbol.asyncDispose]: close };
}

async function closeAll(service: Service, listeners: readonly Listener[]): Promise<void> {
  const tooLate = sleep(service.limits.timeoutMs + LAST_ANSWER_MS, undefined, { ref: false });
  service.isClosing = true;
  await Promise.race([Promise.all(listeners.map((listener) => listener.settled())), tooLate]);
  await Promise.all(listeners.map((listener) => listener.close()));
}
