// Dead buffers are freed by a collection. V8 starts a full one after 64 MiB of new buffers, and a thread that makes
// little other garbage gets no scavenge before that. A scavenge costs many times less, and does not grow with the heap.

/** Of eight bytes each. So few that the array is an ordinary young object. */
const FILLER_SLOTS = 8192;
/** Four times a filler's size, so that an executor's young generation is full after 32 MiB of buffers. */
const BYTES_PER_FILLER = 4 * 8 * FILLER_SLOTS;
const MOST_BYTES_AT_ONCE = 32 * 2 ** 20;

/** The filler is kept here, or the compiler would not make it. */
const pace = { owedBytes: 0, filler: [] as unknown[] };

/** Makes garbage in step with the buffers that this thread is given. */
export function hastenScavenge(bufferBytes: number): void {
  pace.owedBytes += Math.min(bufferBytes, MOST_BYTES_AT_ONCE);
  for (; pace.owedBytes >= BYTES_PER_FILLER; pace.owedBytes -= BYTES_PER_FILLER) pace.filler = new Array(FILLER_SLOTS);
}
