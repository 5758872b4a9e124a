// MessagePack. The libraries for JavaScript all read 1.0 as 1, and have no way to write one float among integers.

import { isList } from './lists.js';
import { float, integer, WholeFloat } from './numbers.js';
import { MAX_MESSAGE_BYTES, MAX_NESTING, messageTooLong, nestedTooDeeply } from './serializer.js';

/** Thrown when the bytes end within a value. */
export class Incomplete {
  constructor(readonly neededBytes: number) {}
}

/** An array, or a map's keys and values in turn. */
class Container {
  readonly items: unknown[] = [];

  constructor(
    readonly length: number,
    private readonly isMap: boolean,
  ) {
    if (length > MAX_MESSAGE_BYTES) throw messageTooLong();
  }

  finish(): unknown {
    const { items } = this;
    if (!this.isMap) return items;
    const entries: [unknown, unknown][] = [];
    for (let at = 0; at < items.length; at += 2) entries.push([items[at], items[at + 1]]);
    return entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : new Map(entries);
  }
}

const arrayOf = (length: number) => new Container(length, false);
const mapOf = (size: number) => new Container(size * 2, true);

/** It keeps what it has of an unfinished value, so one that comes in many reads is still read only once. */
export class Unpacker {
  at = 0;
  /** After `Incomplete`, the next bytes that are loaded must begin with those from here on. */
  itemAt = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private readonly open: Container[] = [];

  get isWithinValue(): boolean {
    return this.open.length > 0;
  }

  load(bytes: Buffer): void {
    this.bytes = bytes;
    this.at = 0;
  }

  value(): unknown {
    const { open } = this;
    for (;;) {
      const top = open.at(-1);
      const item = top !== undefined && top.items.length === top.length ? open.pop()?.finish() : this.item();
      if (item instanceof Container) {
        if (open.push(item) > MAX_NESTING) throw nestedTooDeeply();
      } else if (open.length === 0) return item;
      else open[open.length - 1].items.push(item);
    }
  }

  /** A scalar, or the start of a container. */
  private item(): unknown {
    const { bytes } = this;
    this.itemAt = this.at;
    const tag = this.unsigned(1);
    if (tag < 0x80) return tag;
    if (tag < 0x90) return mapOf(tag - 0x80);
    if (tag < 0xa0) return arrayOf(tag - 0x90);
    if (tag < 0xc0) return this.slice(tag - 0xa0).toString();
    if (tag >= 0xe0) return tag - 0x100;
    if (tag === 0xc0) return null;
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag >= 0xc4 && tag <= 0xc6) return Buffer.from(this.slice(this.unsigned(1 << (tag - 0xc4))));
    if (tag === 0xca) return float(bytes.readFloatBE(this.skip(4)));
    if (tag === 0xcb) return float(bytes.readDoubleBE(this.skip(8)));
    if (tag >= 0xcc && tag <= 0xce) return this.unsigned(1 << (tag - 0xcc));
    if (tag === 0xcf) return integer(bytes.readBigUInt64BE(this.skip(8)));
    if (tag >= 0xd0 && tag <= 0xd2) return bytes.readIntBE(this.skip(1 << (tag - 0xd0)), 1 << (tag - 0xd0));
    if (tag === 0xd3) return integer(bytes.readBigInt64BE(this.skip(8)));
    if (tag >= 0xd9 && tag <= 0xdb) return this.slice(this.unsigned(1 << (tag - 0xd9))).toString();
    if (tag === 0xdc || tag === 0xdd) return arrayOf(this.unsigned(2 << (tag - 0xdc)));
    if (tag >= 0xde) return mapOf(this.unsigned(2 << (tag - 0xde)));
    throw new Error(`the MessagePack type 0x${tag.toString(16)} is an extension, which no tuple can hold`);
  }

  private skip(length: number): number {
    if (this.at + length > this.bytes.length) throw new Incomplete(this.at + length);
    this.at += length;
    return this.at - length;
  }

  private unsigned(length: number): number {
    return this.bytes.readUIntBE(this.skip(length), length);
  }

  private slice(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.at);
  }
}

const FIRST_CAPACITY = 8192;

/** A Date becomes its ISO text, a Set or typed array an array, and undefined nil. */
export class Packer {
  length = 0;
  private bytes = Buffer.allocUnsafe(FIRST_CAPACITY);
  private start = 0;

  /** What was packed since the last time. */
  take(): Buffer {
    const packed = this.bytes.subarray(this.start, this.start + this.length);
    this.start += this.length;
    this.length = 0;
    return packed;
  }

  value(value: unknown): void {
    if (value === null || value === undefined) this.tagged(0xc0, 0);
    else if (typeof value === 'boolean') this.tagged(value ? 0xc3 : 0xc2, 0);
    else if (typeof value === 'string') this.string(value);
    else if (typeof value === 'bigint') this.integer(value);
    else if (typeof value === 'number') this.number(value);
    else if (value instanceof WholeFloat) this.float(value.value);
    else if (value instanceof Date) this.value(value.toJSON());
    else if (value instanceof Uint8Array) {
      const at = this.sized(0xc6, value.length, value.length);
      this.bytes.set(value, at);
    } else if (isList(value)) this.items(0x90, 0xdd, [...value], 1);
    else this.items(0x80, 0xdf, (value instanceof Map ? [...value] : Object.entries(value)).flat(), 2);
  }

  private items(shortTag: number, tag: number, items: readonly unknown[], itemsPerEntry: number): void {
    const size = items.length / itemsPerEntry;
    if (size < 16) this.tagged(shortTag + size, 0);
    else this.sized(tag, size, 0);
    for (const item of items) this.value(item);
  }

  private string(text: string): void {
    if (!text.isWellFormed()) throw new Error('MessagePack cannot hold text with half of a surrogate pair');
    const length = Buffer.byteLength(text);
    const at = length < 32 ? this.tagged(0xa0 + length, length) : this.sized(0xdb, length, length);
    this.bytes.write(text, at);
  }

  private number(value: number): void {
    if (!Number.isSafeInteger(value) || Object.is(value, -0)) this.float(value);
    else if (value >= 0 && value < 0x80) this.tagged(value, 0);
    else this.integer(BigInt(value));
  }

  private float(value: number): void {
    const at = this.tagged(0xcb, 8);
    this.bytes.writeDoubleBE(value, at);
  }

  private integer(value: bigint): void {
    if (value < -(2n ** 63n) || value >= 2n ** 64n) throw new Error(`MessagePack cannot hold the integer ${value}`);
    const at = this.tagged(value < 0n ? 0xd3 : 0xcf, 8);
    this.bytes.writeBigUInt64BE(BigInt.asUintN(64, value), at);
  }

  /** Writes a tag with a 32-bit size, and returns where its body goes. */
  private sized(tag: number, size: number, bodyBytes: number): number {
    const at = this.tagged(tag, 4 + bodyBytes);
    return this.bytes.writeUInt32BE(size, at);
  }

  private tagged(tag: number, bodyBytes: number): number {
    const length = this.length + 1 + bodyBytes;
    if (this.start + length > this.bytes.length) {
      const larger = Buffer.allocUnsafe(Math.max(FIRST_CAPACITY, length * 2));
      this.bytes.copy(larger, 0, this.start, this.start + this.length);
      [this.bytes, this.start] = [larger, 0];
    }
    const at = this.start + this.length;
    this.bytes[at] = tag;
    this.length = length;
    return at + 1;
  }
}
