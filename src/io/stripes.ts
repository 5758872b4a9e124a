// Which task reads which bytes.
//
// Tasks cannot talk to each other, and each would see another size for a file that is growing. So the split never
// looks at sizes: a file is cut into stripes that are dealt to the tasks in turn, for as long as there are bytes.
//
//   offset 0                                   end of file
//   | 0 | 1 | 2 |  0  |  1  |  2  |    0    |    1  :
//
// Stripes begin narrow, so that a small file is shared too, and widen, so that a large one is read in large pieces.

/** It holds the lines whose first byte is at or after `start` and before `end`. */
export interface Stripe {
  readonly start: number;
  readonly end: number;
}

export interface Task {
  readonly taskIndex: number;
  readonly parallelism: number;
}

export const WHOLE: Stripe = { start: 0, end: Infinity };

/** Every width is a multiple of this, so that no stripe begins inside a UTF-16 unit. */
const NARROWEST_BYTES = 1024;
const WIDEST_BYTES = 1024 * 1024;
/** A stripe widens to this part of what its task has had so far, which bounds one task's lead over the others. */
const WIDTH_PER_SHARE = 1 / 8;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/**
 * The task with a file's first stripe, or with all of a file that cannot be split.
 * Steps of the golden ratio spread even a list in which every second or third file is the large one.
 */
export function firstTask(fileIndex: number, parallelism: number): number {
  return Math.floor(((fileIndex * GOLDEN_RATIO) % 1) * parallelism);
}

/** One task's stripes of one file, in order and without end. */
export function* stripesOf(fileIndex: number, fileCount: number, { taskIndex, parallelism }: Task): Generator<Stripe> {
  if (parallelism === 1) return yield WHOLE;
  const turn = (taskIndex + parallelism - firstTask(fileIndex, parallelism)) % parallelism;
  for (let shareBytes = 0; ;) {
    // Many files even each other out, so they need no narrow stripes.
    const steps = Math.max(fileCount, Math.floor((shareBytes * WIDTH_PER_SHARE) / NARROWEST_BYTES));
    const widthBytes = Math.min(steps * NARROWEST_BYTES, WIDEST_BYTES);
    const start = shareBytes * parallelism + turn * widthBytes;
    yield { start, end: start + widthBytes };
    shareBytes += widthBytes;
  }
}
