import type { Fields, Tuple } from 'waterspout';
import { type Address, listen, type Reader } from 'waterspout/channel';
import type { Receiving, SocketParams } from './two-processes.js';

export function addressOf({ secret, port = 0 }: SocketParams): Address {
  return { secret, port };
}

/** Reads the first connection to its end. */
export async function listenOnce<F extends Fields>(
  fields: F,
  params: SocketParams,
  handler: (tuple: Tuple<F>) => void,
): Promise<Receiving> {
  let accept!: (reader: Reader<F>) => void;
  const accepted = new Promise<Reader<F>>((resolve) => {
    accept = resolve;
  });
  const server = await listen(fields, addressOf(params), accept);
  return {
    port: server.port,
    ended: accepted.then((reader) => Promise.all([reader.forEach(handler), server.close()])),
  };
}
