// Memory for a long frame on its way. Fresh pages cost several times more than a copy into used ones, so each thread
// keeps a few buffers to use again.

const SMALLEST_KEPT_BYTES = 64 * 1024;
const MOST_KEPT_BYTES = 16 * 1024 * 1024;

/** Each is a power of two long. The oldest is first. */
const spares: ArrayBufferLike[] = [];
const taken = new WeakSet<ArrayBufferLike>();
let keptBytes = 0;

/** Its bytes are left from some earlier use. */
export function takeScratch(byteLength: number): Buffer {
  if (byteLength < SMALLEST_KEPT_BYTES || byteLength > MOST_KEPT_BYTES / 4) return Buffer.allocUnsafe(byteLength);
  const capacity = 2 ** Math.ceil(Math.log2(byteLength));
  const index = spares.findLastIndex((spare) => spare.byteLength === capacity);
  const memory = index < 0 ? Buffer.allocUnsafeSlow(capacity).buffer : removeSpare(index);
  taken.add(memory);
  return Buffer.from(memory, 0, byteLength);
}

/** Nobody may look at the memory behind `bytes` again. Memory that is not from `takeScratch` is left alone. */
export function returnScratch(bytes: Uint8Array): void {
  if (!taken.delete(bytes.buffer)) return;
  spares.push(bytes.buffer);
  keptBytes += bytes.buffer.byteLength;
  while (keptBytes > MOST_KEPT_BYTES) removeSpare(0);
}

function removeSpare(index: number): ArrayBufferLike {
  const [memory] = spares.splice(index, 1);
  keptBytes -= memory.byteLength;
  return memory;
}
