// The parts of Thrift's binary protocol and framed transport that DRPC needs. Integers are big-endian.
//
//   frame   | length: 4 | 0x80 0x01 0x00 kind | method: string | sequence: 4 | struct |
//   struct  | type: 1 | id: 2 | value | … | 0x00 |
//   string  | length: 4 | UTF-8 |

export enum Kind {
  call = 1,
  reply = 2,
  exception = 3,
}

export enum Type {
  stop = 0,
  int32 = 8,
  string = 11,
  struct = 12,
  map = 13,
  set = 14,
  list = 15,
}

export const VERSION_1 = 0x80010000 | 0;
export const LENGTH_BYTES = 4;

/** By type: bool, byte, double, i16, i32, i64 and uuid. */
const FIXED_BYTES: Readonly<Record<number, number>> = { 2: 1, 3: 1, 4: 8, 6: 2, 8: 4, 10: 8, 16: 16 };
/** As in Thrift's own libraries. */
const DEEPEST = 64;

/** Reads one frame, and throws rather than pass its end. */
export class FrameReader {
  constructor(
    readonly bytes: Buffer,
    public at: number,
    private readonly end: number,
  ) {}

  byte(): number {
    return this.bytes[this.take(1)];
  }

  int16(): number {
    return this.bytes.readInt16BE(this.take(2));
  }

  int32(): number {
    return this.bytes.readInt32BE(this.take(4));
  }

  /** Moves past that many bytes, and returns where they begin. */
  take(byteLength: number): number {
    const { at } = this;
    if (byteLength < 0 || byteLength > this.end - at) throw new RangeError('A value does not fit its frame');
    this.at = at + byteLength;
    return at;
  }

  /** Every value takes a byte or more, so no count can keep this going for longer than the frame is. */
  skip(type: number, depth = 0): void {
    if (depth === DEEPEST) throw new RangeError('A value is nested too deeply');
    if (type === Type.string) {
      this.take(this.int32());
    } else if (type === Type.struct) {
      for (let field = this.byte(); field !== Type.stop; field = this.byte()) {
        this.int16();
        this.skip(field, depth + 1);
      }
    } else if (type === Type.map || type === Type.set || type === Type.list) {
      const parts = type === Type.map ? [this.byte(), this.byte()] : [this.byte()];
      for (let left = this.int32(); left > 0; left--) for (const part of parts) this.skip(part, depth + 1);
    } else {
      this.take(FIXED_BYTES[type] ?? Infinity);
    }
  }
}

/** Finds the frames in a connection's bytes, however those are cut. */
export class FrameCutter {
  private held: Buffer[] = [];
  private heldBytes = 0;
  /** Until this many have come, there is nothing to do with those that are held. */
  private wantedBytes = 0;

  constructor(
    private readonly maxFrameBytes: number,
    private readonly onFrame: (frame: FrameReader) => void,
  ) {}

  get isMidFrame(): boolean {
    return this.heldBytes > 0;
  }

  /** Throws at a frame that says that it is too long. */
  push(chunk: Buffer): void {
    if (!this.isMidFrame) {
      this.cut(chunk);
      return;
    }
    this.held.push(chunk);
    this.heldBytes += chunk.length;
    if (this.heldBytes < this.wantedBytes) return;
    const joined = Buffer.concat(this.held);
    this.held = [];
    this.cut(joined);
  }

  private cut(bytes: Buffer): void {
    let at = 0;
    for (;;) {
      this.heldBytes = bytes.length - at;
      const length = this.heldBytes < LENGTH_BYTES ? 0 : bytes.readUInt32BE(at);
      if (length > this.maxFrameBytes) throw new RangeError('A frame is too long');
      this.wantedBytes = LENGTH_BYTES + length;
      if (this.heldBytes < this.wantedBytes) break;
      this.onFrame(new FrameReader(bytes, at + LENGTH_BYTES, at + this.wantedBytes));
      at += this.wantedBytes;
    }
    if (this.isMidFrame) this.held.push(bytes.subarray(at));
  }
}
