// One job at one size, once, in a fresh process.

import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { READERS } from './readers.js';
import { SHAPES } from './shapes.js';
import { buildJob, type Job, type JobParams } from './sized.js';
import { TUPLES } from './tuples.js';

const JOBS = { ...SHAPES, ...TUPLES, ...READERS } satisfies Record<string, Job>;
export type JobName = keyof typeof JOBS;

export default (params: JobParams<JobName>) => buildJob(import.meta.url, JOBS[params.name], params).topology;

/** Linux only. */
const kibOf = (figure: 'VmRSS' | 'VmHWM') =>
  Number(new RegExp(`${figure}:\\s*(\\d+)`).exec(readFileSync('/proc/self/status', 'utf8'))?.[1]);

export async function measure(params: JobParams<JobName>) {
  const job: Job = JOBS[params.name];
  const run = 'prepare' in job ? job.prepare(params.size) : () => buildJob(import.meta.url, job, params).run();
  // What making the input took must not count, so its garbage goes and the peak starts afresh.
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  await sleep(50);
  writeFileSync('/proc/self/clear_refs', '5');
  const [beforeKib, startMs] = [kibOf('VmRSS'), performance.now()];
  await run();
  return { time: performance.now() - startMs, memory: (kibOf('VmHWM') - beforeKib) / 1024 };
}
