// The process of one run: it is sent a Trial, and answers with an Outcome.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { textLogger } from '../../base/text-logger.js';
import { type App, start, WaterspoutError } from '../../index.js';
import { graphOf } from '../../topology/build-graph.js';
import { loadRunnable } from '../flux.js';
import { actAsModule } from '../module-arguments.js';
import { OwnOutput } from '../own-output.js';
import { describeFailure } from '../report.js';
import { type Reading, readingOf, type Snapshot, type Timing } from './reading.js';
import type { Outcome, Trial } from './trial.js';

/** The figures are in hand by then, so a longer drain is cut short. */
const STOP_MS = 5000;
const FIRST_SNAPSHOT_MS = 10;
const NOTHING_EMITTED =
  'No spout emitted a tuple. bench does not feed inputs or call rpcs, so the topology needs a spout with something to emit.';

const output = new OwnOutput(() => {});

async function run({ module, args, flux, options: given, timing }: Trial): Promise<Outcome> {
  const { url } = actAsModule(module, args);
  const { topology, options } = await loadRunnable(url, flux, given, textLogger('info'));
  const graph = graphOf(topology);
  const app = await start(topology, options);
  output.follow(app);
  for (const { id, port } of graph.components) if (port?.kind === 'output') app.subscribe({ id }, () => {});

  const reading = await watch(app, timing);
  await app.stop({ timeoutMs: STOP_MS }).catch((error) => {
    if (!(error instanceof WaterspoutError && error.code === 'TIMEOUT')) throw error;
  });
  return reading ? { topology: graph.name, reading } : { error: NOTHING_EMITTED };
}

async function watch(app: App, timing: Timing): Promise<Reading | null> {
  const startMs = performance.now();
  const endsWithin = (delayMs: number) => Promise.race([app.done.then(() => true), sleep(delayMs, false)]);
  const snapshot = async (): Promise<Snapshot> => ({ metrics: await app.metrics(), atMs: performance.now() - startMs });

  // Nobody knows yet when the input will end, and so where a shorter warm-up should.
  const warming: Snapshot[] = [];
  let ended = false;
  for (let atMs = 0; atMs < timing.warmUpMs && !ended; atMs = warming[warming.length - 1].atMs) {
    ended = await endsWithin(Math.min(Math.max(FIRST_SNAPSHOT_MS, atMs / 4), timing.warmUpMs - atMs));
    warming.push(await snapshot());
  }
  ended ||= await endsWithin(timing.measureMs);
  const last = await snapshot();
  return readingOf(warming, last, ended, timing, ended ? [] : await pendingSpouts(app));
}

/** Looking starts the sampler, so it comes after the measurement. */
async function pendingSpouts(app: App): Promise<string[]> {
  const { components } = await app.observe();
  return components.flatMap(({ id, kind, tasks }) =>
    kind === 'spout' && tasks.some(({ open }) => open > 0) ? id : [],
  );
}

async function answer(outcome: Outcome): Promise<void> {
  await output.flush();
  process.send?.(outcome);
}

const fail = (error: unknown) => answer({ error: describeFailure(error) });

process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.on('uncaughtException', (error) => {
  if (process.listenerCount('uncaughtException') === 1) fail(error);
});
once(process, 'message')
  .then(([trial]) => run(trial))
  .then(answer, fail);
