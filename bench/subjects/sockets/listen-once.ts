import type { Fields, Tuple } from 'waterspout';
import { type Address, listen, type Reader } from 'waterspout/channel';
import type { Receiving, SocketParams } from './two-processes.js';

export interface ChannelSocketParams extends SocketParams {
  readonly transport?: Omit<Address, 'port'>;
}

export function addressOf({ transport, secret, port = 0 }: ChannelSocketParams): Address {
  return { ...transport, secret, port };
}

/** Reads the first connection to its end. */
export async function listenOnce<F extends Fields>(
  fields: F,
  params: ChannelSocketParams,
  handler: (tuple: Tuple<F>, endOfBatch: boolean) => void,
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
