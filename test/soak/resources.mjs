// What a process holds, as Linux and V8 tell it, and whether that has grown.

import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { collectGarbage } from '../support/resources.mjs';

const MIB = 2 ** 20;
const ESTABLISHED = '01';
/** A quarter of them is the warm-up, and each later quarter needs a few for its median. */
export const FEWEST_SAMPLES = 8;
/** How far each figure may rise. The allocator keeps much of what is freed, so resident memory has the most room. */
const ROOM = {
  descriptors: () => 2,
  threads: () => 1,
  'live MiB': (mib) => 3 + mib / 10,
  'resident MiB': (mib) => 24 + mib / 6,
};

/** NaN once the process is gone. */
export function statusOf(pid, field) {
  return Number(unlessGone(() => readFileSync(`/proc/${pid}/status`, 'utf8').match(`\\n${field}:\\s+(\\d+)`)?.[1]));
}

/** The descriptors of its open TCP connections. */
export function connectionsOfThisProcess() {
  const rows = readFileSync('/proc/self/net/tcp', 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const open = new Set(rows.filter((row) => row[3] === ESTABLISHED).map((row) => `socket:[${row[9]}]`));
  return readdirSync('/proc/self/fd')
    .map(Number)
    .filter((fd) => open.has(unlessGone(() => readlinkSync(`/proc/self/fd/${fd}`))));
}

/** Of this thread's heap and buffers, after a full collection. */
export function liveBytes() {
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

export function sampleOf(pid, bytes) {
  return {
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    threads: statusOf(pid, 'Threads'),
    'live MiB': bytes / MIB,
    'resident MiB': statusOf(pid, 'VmRSS') / 1024,
  };
}

/** Compares each figure's median in the second quarter of the samples with that in the last. */
export function trendsOf(samples) {
  const quarter = Math.floor(samples.length / 4);
  return Object.entries(ROOM).map(([figure, roomAbove]) => {
    const [early, late] = [samples.slice(quarter, 2 * quarter), samples.slice(-quarter)].map(
      (part) => part.map((sample) => sample[figure]).sort((one, other) => one - other)[(part.length - 1) >> 1],
    );
    return { figure, early, late, isFlat: late <= early + roomAbove(early) };
  });
}

function unlessGone(read) {
  try {
    return read();
  } catch (error) {
    if (error.code !== 'ENOENT' && error.code !== 'ESRCH') throw error;
  }
}
