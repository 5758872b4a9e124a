import { createRequire } from 'node:module';
import { isUint8Array } from 'node:util/types';
import type { ByteBuffer } from 'flatbuffers';
import type { BatchReader } from './batch-reader.js';
import type { BatchWriter } from './batch-writer.js';
import { copyBytes } from './copy-bytes.js';

interface Table {
  bb: ByteBuffer | null;
  bb_pos: number;
  __init(position: number, buffer: ByteBuffer): Table;
}

/** A table as it travels: its buffer, and where in the buffer it is. */
interface Located {
  readonly bytes: Uint8Array;
  readonly position: number;
}

/** Carries the tables of one generated class. */
export class FlatbufferField {
  private readonly Table: new () => Table;
  private readonly ByteBuffer: typeof ByteBuffer;

  constructor(table: new () => unknown) {
    this.Table = table as new () => Table;
    this.ByteBuffer = createRequire(import.meta.url)('flatbuffers').ByteBuffer;
  }

  /** Null unless `given` is a table of this class, or a finished buffer whose root lies inside it. */
  locate(given: unknown): Located | null {
    if (given instanceof this.Table) return given.bb && { bytes: given.bb.bytes(), position: given.bb_pos };
    if (!isUint8Array(given) || given.length < 8) return null;
    const position = given[0] | (given[1] << 8) | (given[2] << 16) | (given[3] << 24);
    return position >= 4 && position + 4 <= given.length ? { bytes: given, position } : null;
  }

  write(writer: BatchWriter, { bytes, position }: Located): void {
    writer.blob(bytes);
    writer.int32(position);
  }

  read(reader: BatchReader): Table {
    return this.share({ bytes: reader.blob(), position: reader.int32() });
  }

  share({ bytes, position }: Located): Table {
    return new this.Table().__init(position, new this.ByteBuffer(bytes));
  }

  copy({ bytes, position }: Located): Table {
    return this.share({ bytes: copyBytes(bytes, 0, bytes.length), position });
  }
}
