const NEWLINE = 0x0a;
/** Output that has no lines must not gather without bound. */
const LONGEST_UNFINISHED_BYTES = 1024 * 1024;

/** Gathers what is written to one stream, and gives it back in whole lines. */
export class LineBuffer {
  /** The length of what was added since the last take, in characters or bytes. */
  freshLength = 0;
  /** Text is joined first and encoded once, which is several times cheaper than encoding each write. */
  private text = '';
  private fresh: Uint8Array[] = [];
  private unfinished: Uint8Array[] = [];
  private unfinishedBytes = 0;

  addText(text: string): void {
    this.text += text;
    this.freshLength += text.length;
  }

  /** Keeps `bytes` itself. */
  addBytes(bytes: Uint8Array): void {
    this.encodeText();
    this.fresh.push(bytes);
    this.freshLength += bytes.byteLength;
  }

  /** Everything up to the last newline, which may be nothing. */
  takeLines(): Uint8Array {
    const fresh = this.takeFresh();
    const end = fresh.lastIndexOf(NEWLINE) + 1;
    const lines = end === 0 ? new Uint8Array() : this.takeUnfinishedAnd(fresh.subarray(0, end));
    if (end < fresh.byteLength) this.unfinished.push(fresh.subarray(end));
    this.unfinishedBytes += fresh.byteLength - end;
    return end === 0 && this.unfinishedBytes > LONGEST_UNFINISHED_BYTES ? this.takeAll() : lines;
  }

  takeAll(): Uint8Array {
    return this.takeUnfinishedAnd(this.takeFresh());
  }

  private encodeText(): void {
    if (this.text !== '') this.fresh.push(Buffer.from(this.text));
    this.text = '';
  }

  private takeFresh(): Buffer {
    this.encodeText();
    this.freshLength = 0;
    return Buffer.concat(this.fresh.splice(0));
  }

  /** In memory of its own, since posting a view copies all that lies behind it. */
  private takeUnfinishedAnd(ending: Uint8Array): Uint8Array {
    this.unfinishedBytes = 0;
    return new Uint8Array(Buffer.concat([...this.unfinished.splice(0), ending]));
  }
}
