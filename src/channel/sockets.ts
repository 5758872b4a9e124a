import { createHash } from 'node:crypto';
import { WaterspoutError } from '../base/errors.js';
import { isRecord } from '../base/is-record.js';
import { invalidOption } from '../base/option-rules.js';
import { type Options, resolveSettings } from '../base/options.js';
import { preview } from '../base/preview.js';
import { resolveTransport, type TransportOptions } from '../base/transport-options.js';
import type { Fields } from '../codec/fields.js';
import type { Schema } from '../codec/schema.js';
import { dial } from '../link/socket-dial.js';
import { listenForLinks } from '../link/socket-listener.js';
import type { Identity } from '../link/socket-types.js';
import { describeFields, parseChannelFields, signatureOf } from './fields.js';
import { ChannelReader, type Reader } from './reader.js';
import { openSocketInlet, openSocketOutlet, type SocketSettings } from './socket-ends.js';
import { ChannelWriter, type Writer } from './writer.js';

export interface Address extends TransportOptions, Pick<Options, 'maxTupleBytes'> {
  /** Default 127.0.0.1. Beyond loopback, `secret` is required. */
  host?: string | undefined;
  /** To `listen`, 0 means any that is free. */
  port: number;
}

export interface ChannelServer {
  readonly port: number;
  /** Stops accepting. The connections that it has accepted go on until their writers close. */
  close(): Promise<void>;
}

/** Calls `accept` with a reader for each writer that connects with the same fields. */
export async function listen<const F extends Fields>(
  fields: F,
  address: Address,
  accept: (reader: Reader<F>) => void,
): Promise<ChannelServer> {
  const schema = parseChannelFields(fields);
  const settings = resolveAddress(address);
  if (typeof accept !== 'function') throw new TypeError(`listen takes a function to call, not ${preview(accept)}`);
  const listener = await listenForLinks({
    ...settings,
    identity: identityOf(schema),
    onConnection(connection) {
      const reader = new ChannelReader<F>(schema, openSocketInlet(connection, settings));
      // Outside the listener, which would take what `accept` throws for a failure of its own.
      queueMicrotask(() => accept(reader));
    },
    // The side that was refused is told why.
    onRefusal() {},
  });
  return { port: listener.port, close: () => listener.close() };
}

/** Tries once. */
export async function connect<const F extends Fields>(fields: F, address: Address): Promise<Writer<F>> {
  const schema = parseChannelFields(fields);
  const settings = resolveAddress(address);
  const hello = { ...identityOf(schema), expectedIncarnation: 0, link: 0 };
  const connection = await dial({ ...settings, hello, retry: false }).catch((error: Error) => {
    throw inTermsOfFields(error);
  });
  return new ChannelWriter(schema, settings.maxTupleBytes, openSocketOutlet(connection, settings));
}

function resolveAddress(address: Address): SocketSettings & { host: string; port: number } {
  const example = "{ host: '127.0.0.1', port: 7000 }";
  if (!isRecord(address as unknown)) throw invalidOption(`The address must be an object, such as ${example}`);
  const { host = '127.0.0.1', port, maxTupleBytes, ...transport } = address;
  if (typeof host !== 'string' || typeof port !== 'number') {
    throw invalidOption(`The address must be like ${example}, but has ${preview({ host, port })}`);
  }
  return {
    host,
    port,
    transport: resolveTransport(transport),
    maxTupleBytes: resolveSettings(undefined, { maxTupleBytes }).settings.maxTupleBytes,
  };
}

/** A refusal shows this much of each side's fingerprint. */
const SHOWN_UNITS = 80;

function identityOf(schema: Schema): Identity {
  const text = describeFields(signatureOf(schema));
  const digest = createHash('sha256').update(text).digest('base64url').slice(0, 22);
  // The start is only for people to read. In ASCII, it cannot be cut inside a character.
  const start = text.slice(0, SHOWN_UNITS - 24).replace(/[^ -~]/g, '?');
  const fingerprint = text.length <= SHOWN_UNITS ? text : `${start}… ${digest}`;
  return { fingerprint, worker: -1, incarnation: 1 };
}

function inTermsOfFields(error: Error): Error {
  const message = error.message.replace('the fingerprint differs', 'the fields differ');
  return message === error.message ? error : new WaterspoutError('INVALID_OPTION', message);
}
