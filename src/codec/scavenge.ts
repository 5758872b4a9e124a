// Dead buffers are freed by a collection. V8 starts a full one after 64 MiB of new buffers, and a thread that makes
// little other garbage gets no scavenge before that. A scavenge costs many times less, and does not grow with the heap.

/** An executor thread's, which is a quarter of Node's own. Tuples die young, so more would only cost memory. */
export const YOUNG_GENERATION_MB = 24;
/** New objects get a third of a young generation, and fillers fill that in step with this many MiB of buffers. */
const BUFFERS_PER_SCAVENGE_MB = 32;
/** Of eight bytes each. So few that the array is an ordinary young object. */
const FILLER_SLOTS = 8192;
const BYTES_PER_FILLER = (8 * FILLER_SLOTS * BUFFERS_PER_SCAVENGE_MB) / (YOUNG_GENERATION_MB / 3);
const MOST_BYTES_AT_ONCE = BUFFERS_PER_SCAVENGE_MB * 2 ** 20;

/** The filler is kept here, or the compiler would not make it. */
const pace = { owedBytes: 0, filler: [] as unknown[] };

/** Makes garbage in step with the buffers that this thread is given. */
export function hastenScavenge(bufferBytes: number): void {
  pace.owedBytes += Math.min(bufferBytes, MOST_BYTES_AT_ONCE);
  for (; pace.owedBytes >= BYTES_PER_FILLER; pace.owedBytes -= BYTES_PER_FILLER) pace.filler = new Array(FILLER_SLOTS);
}
