// Imported only with `import()`, so that a process without sockets never loads FlatBuffers.

import { Builder, ByteBuffer } from 'flatbuffers';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { HelloTable } from './hello-table.js';
import type { Hello } from './socket-types.js';

/** Raise it with any change to what crosses a link: packets, frames, batches or control messages. */
export const PROTOCOL_VERSION = 2;

/** With the other fields, it must fit the 4 KiB that a stranger may send. */
const MAX_FINGERPRINT_BYTES = 3072;

export interface VersionedHello extends Hello {
  readonly version: number;
}

export function encodeHello(hello: Hello, version = PROTOCOL_VERSION): Uint8Array {
  const { fingerprint, worker, incarnation, expectedIncarnation, link } = hello;
  if (Buffer.byteLength(fingerprint) > MAX_FINGERPRINT_BYTES) {
    throw new WaterspoutError('TOO_LARGE', `A fingerprint may have ${MAX_FINGERPRINT_BYTES} bytes at most. Hash it.`);
  }
  const builder = new Builder(256);
  const text = builder.createString(fingerprint);
  builder.finish(HelloTable.createHelloTable(builder, version, text, worker, incarnation, expectedIncarnation, link));
  return builder.asUint8Array();
}

/** Null if the bytes are no hello. The runtime checks no offset, but reads out of bounds give it only zeros. */
export function decodeHello(bytes: Uint8Array): VersionedHello | null {
  const table = HelloTable.getRootAsHelloTable(new ByteBuffer(bytes));
  const version = table.version();
  const fingerprint = table.fingerprint();
  const incarnation = table.incarnation();
  const expectedIncarnation = table.expectedIncarnation();
  if (version === 0 || fingerprint === null || ![incarnation, expectedIncarnation].every(Number.isSafeInteger)) {
    return null;
  }
  return { version, fingerprint, worker: table.worker(), incarnation, expectedIncarnation, link: table.link() };
}

/** Why the two sides cannot work together, or null if they can. Both reach the same verdict. */
export function findMismatch(here: Hello, there: VersionedHello): string | null {
  if (there.version !== PROTOCOL_VERSION) {
    return `the protocol version differs: ${PROTOCOL_VERSION} here and ${there.version} there. Run the same version of Waterspout on both sides`;
  }
  if (there.fingerprint !== here.fingerprint) {
    return `the fingerprint differs: ${preview(here.fingerprint)} here and ${preview(there.fingerprint)} there. Run the same code on both sides`;
  }
  if (!expects(here, there)) {
    return `the incarnation differs: this side expected ${here.expectedIncarnation}, and the other is ${there.incarnation}`;
  }
  if (!expects(there, here)) {
    return `the incarnation differs: the other side expected ${there.expectedIncarnation}, and this is ${here.incarnation}`;
  }
  return null;
}

function expects({ expectedIncarnation }: Hello, other: Hello): boolean {
  return expectedIncarnation === 0 || expectedIncarnation === other.incarnation;
}
