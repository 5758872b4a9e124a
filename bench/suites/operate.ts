import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { roundsFor } from '../harness/calibrate.js';
import { type Case, OURS, type Readings, THREADS } from '../harness/case.js';
import { Corpus } from '../harness/corpus.js';
import { launch, trial } from '../harness/launch.js';
import { COMPILED, ROOT } from '../harness/paths.js';
import type { DoctorParams } from '../subjects/operate/doctor.js';
import { FAULTS, HEALTHY } from '../subjects/operate/faults.js';
import type { WatchedParams } from '../subjects/operate/watched.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';

const UNWATCHED = 'waterspout with no admin endpoint';
const TIMING: Timing = { warmUpMs: 700, measureMs: 2000 };
const IDLE_TIMING: Timing = { warmUpMs: 2000, measureMs: 3000 };
/** As the dashboard does. */
const POLL_MS = 1000;
const CONNECT_MS = 100;

const doctor = (name: string) => ({
  [OURS]: () => trial<DoctorParams>('operate/doctor', { name, roundsPerMicrosecond: roundsFor(1000) / 1000 })(),
});

function faulty(name: string): Case {
  return {
    name: `fault: ${name}`,
    prepare: () =>
      `The time until it is the first finding, and what following the advice gains in ${FAULTS[name].gain ?? 'acks a second'}.`,
    subjects: doctor(name),
    figures: {
      found: { unit: 's', comparisons: [{ atMost: 10 }] },
      gain: { unit: 'times', comparisons: [{ atLeast: 1.1 }] },
    },
  };
}

function healthy(name: string): Case {
  return {
    name: `healthy: ${name}`,
    subjects: doctor(name),
    figures: { findings: { unit: 'findings', comparisons: [{ atMost: 0 }] } },
  };
}

/** Makes the dashboard's requests from this process, for as long as `run` takes. */
async function watched(run: (port: number) => Promise<Readings>): Promise<Readings> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  // Not `fetch`, whose first call takes a good part of a second of the cores that are being measured.
  const get = (path: string) =>
    once(request({ host: '127.0.0.1', port, path }).end(), 'response')
      .then(async ([response]) => (await text(response)) !== '' && response.statusCode === 200)
      .catch(() => false);
  let isRunning = true;
  let overviews = 0;
  const watch = async () => {
    while (isRunning && !((await get('/readyz')) && (await get('/')))) await sleep(CONNECT_MS);
    for (; isRunning && (await get('/overview')); overviews++) await sleep(POLL_MS);
  };
  const watching = watch();
  const readings = await run(port).finally(() => {
    isRunning = false;
  });
  await watching;
  assert.ok(overviews > 0, 'The client never got an overview');
  return readings;
}

function watchedSpeed(name: string, unit: string, run: (port: number | null) => Promise<Readings>): Case {
  return {
    name: `watched: ${name}`,
    runs: 9,
    subjects: { [OURS]: () => watched(run), [UNWATCHED]: () => run(null) },
    figures: { rate: { unit, comparisons: [{ over: [UNWATCHED], atLeast: 0.97 }] } },
  };
}

const corpus = new Corpus({ vocabulary: 100_000, ornate: true });

async function countWords(port: number | null): Promise<Readings> {
  const flags = ['--threads', THREADS, ...(port === null ? [] : ['--admin', port])].map(String);
  const example = join(COMPILED, 'examples/word-count.js');
  const { stdout, elapsedSeconds } = await launch([join(ROOT, 'dist/cli.js'), 'run', example, corpus.path, ...flags]);
  corpus.assertCounted(stdout);
  return { rate: corpus.words / elapsedSeconds };
}

const hop = (params: Omit<WatchedParams, 'threads'>) =>
  trial<WatchedParams>('operate/watched', { ...params, threads: THREADS })();

export const operate: Case[] = [
  ...Object.keys(FAULTS).map(faulty),
  ...Object.keys(HEALTHY).map(healthy),
  { ...watchedSpeed('word count', 'words/s', countWords), prepare: () => corpus.prepare() },
  ...[false, true].map((acked) => ({
    ...watchedSpeed(`thread to thread, ${acked ? 'acked' : 'untracked'}`, 'tuples/s', (port) =>
      hop({ ...TIMING, acked, port }),
    ),
    prepare: () => describeTiming(TIMING),
  })),
  {
    name: 'watched: idle',
    prepare: () => describeTiming(IDLE_TIMING),
    subjects: { [OURS]: () => watched((port) => hop({ ...IDLE_TIMING, acked: true, isIdle: true, port })) },
    figures: { CPU: { unit: '% of a core', comparisons: [{ atMost: 1 }] } },
  },
];
