// The file that the tasks of Storm's "count" map and write, through Ledger.java. Its numbers are 64 bits, little-endian.
//
//   │ origin, in ms since 1970 │ each task's: counted, lost, executor │ a byte for each ms, 1 if a tuple came in it │
//
// The origin and each task have 128 bytes.

import { readFileSync, writeFileSync } from 'node:fs';

export const TASKS = 4;
const LINE_BYTES = 128;
const MARKS_AT = (1 + TASKS) * LINE_BYTES;
const LONGEST_MS = 600_000;

export interface TaskEntry {
  /** By all its lives. */
  readonly counted: number;
  /** Of those, what its present life does not have. */
  readonly lost: number;
  readonly executor: number;
}

export class Ledger {
  private readonly originMs = Date.now();

  constructor(readonly path: string) {
    const file = Buffer.alloc(MARKS_AT + LONGEST_MS);
    file.writeBigInt64LE(BigInt(this.originMs));
    writeFileSync(path, file);
  }

  tasks(): TaskEntry[] {
    const file = readFileSync(this.path);
    return Array.from({ length: TASKS }, (_, task) => {
      const [counted, lost, executor] = [0, 8, 16].map((at) =>
        Number(file.readBigInt64LE((1 + task) * LINE_BYTES + at)),
      );
      return { counted, lost, executor };
    });
  }

  /** Between two tuples at any of the tasks, of which the second came after `sinceMs`. */
  longestGapMs(sinceMs: number): number {
    const marks = readFileSync(this.path).subarray(MARKS_AT);
    let longestMs = 0;
    let last = marks.lastIndexOf(1, sinceMs - this.originMs);
    for (let next = marks.indexOf(1, last + 1); next >= 0; next = marks.indexOf(1, last + 1)) {
      longestMs = Math.max(longestMs, next - last);
      last = next;
    }
    return longestMs;
  }
}
