import { Incomplete, Packer, Unpacker } from './msgpack.js';
import {
  type Listener,
  MAX_MESSAGE_BYTES,
  type Message,
  messageTooLong,
  type Serializer,
  type Source,
} from './serializer.js';

/** A message is a map of a few keys, the first a short string. Printed text hardly ever looks like that. */
function startsMessage(bytes: Buffer, at: number): boolean {
  const tag = bytes[at];
  const keyAt = at + (tag === 0xde ? 3 : tag === 0xdf ? 5 : 1);
  const isMap = keyAt > at + 1 || (tag > 0x80 && tag < 0x90);
  return isMap && (keyAt >= bytes.length || bytes[keyAt] >> 4 === 0xa);
}

/** pystorm's other format: one MessagePack value after another. */
export class MsgpackSerializer implements Serializer {
  readonly leftover = '';
  private readonly packer = new Packer();
  private chunks: Buffer[] = [];
  private missingBytes = 0;

  read(chunk: Buffer, listener: Listener): void {
    this.chunks.push(chunk);
    this.missingBytes -= chunk.length;
    if (this.missingBytes > 0) return;
    const bytes = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    const unpacker = new Unpacker(bytes);
    this.chunks = [];
    while (unpacker.at < bytes.length) {
      const strayAt = unpacker.at;
      while (unpacker.at < bytes.length && !startsMessage(bytes, unpacker.at)) unpacker.at++;
      if (unpacker.at > strayAt) listener.stray(bytes.toString('utf8', strayAt, unpacker.at).trim());
      const message = unpacker.at < bytes.length && this.next(unpacker, bytes);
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

  /** Null if the rest of it is still to come. */
  private next(unpacker: Unpacker, bytes: Buffer): Message | null {
    const startAt = unpacker.at;
    try {
      return unpacker.value() as Message;
    } catch (error) {
      if (!(error instanceof Incomplete)) throw error;
      if (error.neededBytes - startAt > MAX_MESSAGE_BYTES) throw messageTooLong();
      this.chunks = [bytes.subarray(startAt)];
      this.missingBytes = error.neededBytes - bytes.length;
      return null;
    }
  }
}
