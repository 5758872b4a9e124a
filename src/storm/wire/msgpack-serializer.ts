import { Incomplete, Packer, Unpacker } from './msgpack.js';
import {
  type Listener,
  MAX_MESSAGE_BYTES,
  type Message,
  messageTooLong,
  type Serializer,
  type Source,
} from './serializer.js';

const firstKeyAt = (bytes: Buffer, at: number) => at + (bytes[at] === 0xde ? 3 : bytes[at] === 0xdf ? 5 : 1);

/** A message is a map of a few keys, the first a short string. Printed text hardly ever looks like that. */
function mayStartMessage(bytes: Buffer, at: number): boolean {
  const tag = bytes[at];
  const keyAt = firstKeyAt(bytes, at);
  const isMap = keyAt > at + 1 || (tag > 0x80 && tag < 0x90);
  return isMap && (keyAt >= bytes.length || bytes[keyAt] >> 4 === 0xa);
}

/** pystorm's other format: one MessagePack value after another. */
export class MsgpackSerializer implements Serializer {
  readonly leftover = '';
  private readonly packer = new Packer();
  private readonly unpacker = new Unpacker();
  private chunks: Buffer[] = [];
  private missingBytes = 0;
  /** Of the unfinished message, those that the unpacker has taken in. */
  private earlierBytes = 0;

  read(chunk: Buffer, listener: Listener): void {
    this.chunks.push(chunk);
    this.missingBytes -= chunk.length;
    if (this.missingBytes > 0) return;
    const bytes = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    const { unpacker } = this;
    unpacker.load(bytes);
    this.chunks = [];
    while (unpacker.isWithinValue || this.skipToMessage(bytes, listener)) {
      const message = this.next(bytes);
      if (!message) return;
      listener.message(message);
    }
  }

  write(message: unknown): number {
    const { packer } = this;
    const before = packer.length;
    try {
      packer.value(message);
    } catch (error) {
      packer.length = before;
      throw error;
    }
    return packer.length - before;
  }

  writeTuple(id: string, { component, stream, task }: Source, values: readonly unknown[]): number {
    return this.write({ id, comp: component, stream, task, tuple: values });
  }

  take(): Buffer {
    return this.packer.take();
  }

  /** False if the bytes end before it is sure that a message starts. */
  private skipToMessage(bytes: Buffer, listener: Listener): boolean {
    const { unpacker } = this;
    const strayAt = unpacker.at;
    while (unpacker.at < bytes.length && !mayStartMessage(bytes, unpacker.at)) unpacker.at++;
    if (unpacker.at > strayAt) listener.stray(bytes.toString('utf8', strayAt, unpacker.at).trim());
    this.earlierBytes = 0;
    if (firstKeyAt(bytes, unpacker.at) < bytes.length) return true;
    if (unpacker.at < bytes.length) this.chunks = [bytes.subarray(unpacker.at)];
    return false;
  }

  /** Null if the rest of it is still to come. */
  private next(bytes: Buffer): Message | null {
    const { unpacker } = this;
    const startAt = unpacker.at;
    try {
      return unpacker.value() as Message;
    } catch (error) {
      if (!(error instanceof Incomplete)) throw error;
      if (this.earlierBytes + error.neededBytes - startAt > MAX_MESSAGE_BYTES) throw messageTooLong();
      this.earlierBytes += unpacker.itemAt - startAt;
      this.chunks = [bytes.subarray(unpacker.itemAt)];
      this.missingBytes = error.neededBytes - bytes.length;
      return null;
    }
  }
}
