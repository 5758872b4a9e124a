import { setTimeout as sleep } from 'node:timers/promises';
import { WaterspoutError } from '../base/errors.js';
import { formatAddress, resolveHost } from './socket-address.js';
import { Handshake, type HelloCodec } from './socket-handshake.js';
import type { Connection, DialOptions } from './socket-types.js';

const FIRST_BACKOFF_MS = 20;
const LONGEST_BACKOFF_MS = 500;

/**
 * Rejects with FATAL for a refusal or a wrong secret, with INVALID_OPTION for an address that may not be used, and
 * without `retry` with FAILED for anything else.
 */
export async function dial(options: DialOptions): Promise<Connection> {
  const { signal, retry, onRetry } = options;
  const codec = await import('./hello.js');
  for (let backoffMs = FIRST_BACKOFF_MS; ; backoffMs = Math.min(backoffMs * 2, LONGEST_BACKOFF_MS)) {
    signal?.throwIfAborted();
    try {
      return await dialHost(options, codec);
    } catch (error) {
      signal?.throwIfAborted();
      if (!retry || !isPassing(error)) throw error;
      onRetry?.(error);
    }
    // Diallers that lost the same listener should not all come back at the same moment.
    await sleep(backoffMs * (1 - Math.random() / 4), undefined, { signal }).catch(() => {});
  }
}

const isPassing = (error: unknown): error is Error => error instanceof WaterspoutError && error.code === 'FAILED';

function failure({ host, port }: DialOptions, reason: string, isRefusal = false): WaterspoutError {
  const message = `Could not connect to ${formatAddress(host, port)}: ${reason}.`;
  return new WaterspoutError(isRefusal ? 'FATAL' : 'FAILED', message);
}

/** Tries each of the host's addresses once. */
async function dialHost(options: DialOptions, codec: HelloCodec): Promise<Connection> {
  const addresses = await resolveHost(options.host, options.port, options.transport.secret).catch((error: Error) => {
    throw error instanceof WaterspoutError ? error : failure(options, error.message);
  });
  for (const address of addresses.slice(0, -1)) {
    try {
      return await dialAddress(address, options, codec);
    } catch (error) {
      if (!isPassing(error)) throw error;
    }
  }
  return dialAddress(addresses[addresses.length - 1], options, codec);
}

async function dialAddress(address: string, options: DialOptions, codec: HelloCodec): Promise<Connection> {
  const { port, transport, hello, signal } = options;
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<Connection>();
  const handshake = new Handshake(transport, codec, {
    answer: () => hello,
    onConnection: resolve,
    onFailure: ({ reason, isRefusal }) => reject(failure(options, reason, isRefusal)),
  });
  const onAbort = () => reject(signal?.reason);
  signal?.addEventListener('abort', onAbort);
  try {
    try {
      handshake.pump.connect(address, port, transport.bufferBytes);
    } catch (error) {
      throw failure(options, (error as Error).message);
    }
    handshake.pump.sendHello(codec.encodeHello(hello));
    return await promise;
  } finally {
    signal?.removeEventListener('abort', onAbort);
    handshake.cancel();
  }
}
