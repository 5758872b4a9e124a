export const LARGEST_READ_BYTES = 256 * 1024;

/**
 * The memory that one task reads files into. A buffer that is read ahead lives long enough to be promoted, and V8 lets
 * 64 MiB of those pile up on each thread before it collects them. So the large ones are used again.
 */
export class ReadBuffers {
  private readonly lent = new WeakSet<ArrayBufferLike>();
  private readonly spare: ArrayBufferLike[] = [];

  take(sizeBytes: number): Buffer {
    if (sizeBytes < LARGEST_READ_BYTES / 8) return Buffer.allocUnsafe(sizeBytes);
    const memory = this.spare.pop() ?? Buffer.allocUnsafeSlow(LARGEST_READ_BYTES).buffer;
    this.lent.add(memory);
    return Buffer.from(memory, 0, sizeBytes);
  }

  /** Nothing else may still point into the memory behind `bytes`. If that is not from `take`, it is left alone. */
  giveBack({ buffer }: Buffer): void {
    if (this.lent.delete(buffer)) this.spare.push(buffer);
  }
}
