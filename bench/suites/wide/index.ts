// Every feature through every interface, briefly, each against a simple baseline. It is for finding slow paths.

import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Case, OURS, type Subject, THREADS } from '../../harness/case.js';
import { trial } from '../../harness/launch.js';
import { ROOT, subjectPath } from '../../harness/paths.js';
import { describeTiming, type Timing } from '../../subjects/shared/steady-rate.js';
import type { DrpcParams } from '../../subjects/wide/drpc.js';
import { FEATURES, type Feature, type FeatureName } from '../../subjects/wide/features.js';
import type { NoTopologyParams } from '../../subjects/wide/no-topology.js';
import { PAYLOADS, type PayloadName } from '../../subjects/wide/payloads.js';
import type { Reading } from '../../subjects/wide/records.js';
import type { TopologyParams } from '../../subjects/wide/topology.js';
import { type Contest, Gaps } from './gaps.js';
import { SalesFile } from './sales-file.js';

type Placement = TopologyParams['options'];

const BRIEF: Timing = { warmUpMs: 300, measureMs: 200 };
const LONG: Timing = { warmUpMs: 900, measureMs: 300 };
/** node:http has much code to compile. */
const SERVING: Timing = { warmUpMs: 1500, measureMs: 1000 };
const PLAIN: FeatureName = '3 components';

const PLACEMENTS = {
  '0 threads': { threads: 0 },
  '1 thread': { threads: 1 },
  '2 threads': { threads: THREADS },
  '2 workers': { workers: THREADS, threads: 1 },
} satisfies Record<string, Placement>;

const run = (params: Omit<TopologyParams, keyof Timing>, timing = BRIEF) =>
  trial<TopologyParams>('wide/topology', { ...params, ...timing });

function features([where, options]: [string, Placement]): Contest {
  const subjects = (Object.entries(FEATURES) as [FeatureName, Feature][]).map(([feature, { isLong }]) => [
    feature === PLAIN ? OURS : feature,
    run({ options, feature, payload: 'usual' }, isLong ? LONG : BRIEF),
  ]);
  return {
    name: `features: ${where}`,
    unit: 'hops/s',
    prepare: () => `${OURS} is the plain chain, of ${PLAIN}, acked. Each other subject changes one thing in it.`,
    subjects: Object.fromEntries(subjects),
    baseline: OURS,
    aim: 0.5,
    barred: ['20 components'],
  };
}

function payloads(payload: PayloadName): Contest {
  const direct = (way: NoTopologyParams['way']) =>
    trial<NoTopologyParams>('wide/no-topology', { payload, way, ...BRIEF });
  return {
    name: `payloads: ${payload}`,
    unit: 'tuples/s',
    prepare: () => `One hop; ${OURS} is acked, between 2 threads. ${describeTiming(BRIEF)}`,
    subjects: {
      [OURS]: run({ payload, options: PLACEMENTS['2 threads'] }),
      '1 thread': run({ payload, options: PLACEMENTS['1 thread'] }),
      '2 workers': run({ payload, options: PLACEMENTS['2 workers'] }),
      'app.offer': run({ payload, options: PLACEMENTS['1 thread'], source: 'host' }),
      channel: direct('channel'),
      postMessage: direct('postMessage'),
    },
    baseline: 'postMessage',
    aim: 2,
  };
}

function drpc(name: string, text: string, times: number): Contest {
  const call = (way: DrpcParams['way']) => trial<DrpcParams>('wide/drpc', { way, text, times, ...SERVING });
  return {
    name: `DRPC: ${name}`,
    unit: 'calls/s',
    prepare: () => `${OURS} speaks HTTP. node:http answers on its own thread, and so has no hop to make.`,
    subjects: {
      [OURS]: call('http'),
      Thrift: call('thrift'),
      'node:http': call('node:http'),
      'node:http and piscina': call('piscina'),
      'the same without atomics': call('piscina without atomics'),
    },
    baseline: 'node:http',
    aim: 0.5,
  };
}

const sales = new SalesFile();
const cli = (options: Placement) => [
  join(ROOT, 'dist/cli.js'),
  'run',
  ...Object.entries(options).map(([name, count]) => `--${name}=${count}`),
  subjectPath('wide/files'),
];

function files(reading: Reading, copies: number): Contest {
  const timed =
    (args: string[]): Subject =>
    async () => ({ rate: (sales.lines * copies) / (await sales.read(args, reading, copies)).elapsedSeconds });
  const placed = Object.entries(PLACEMENTS).map(([where, options]) => [
    where === '2 threads' ? OURS : where,
    timed(cli(options)),
  ]);
  return {
    name: `CLI: ${reading}, ${copies} million`,
    unit: 'lines/s',
    prepare: () => `${sales.prepare()} It is read ${copies}x. ${OURS} has 2 threads.`,
    subjects: { ...Object.fromEntries(placed), 'node:readline': timed([subjectPath('wide/readline')]) },
    baseline: 'node:readline',
    aim: 1,
  };
}

function tenTimes(): Case {
  const probe = ['--import', pathToFileURL(subjectPath('word-count/peak-memory')).href];
  const read = (copies: number) => async () => {
    const finished = await sales.read([...probe, ...cli(PLACEMENTS['2 threads'])], 'jsonLines', copies);
    return { time: finished.elapsedSeconds, memory: (Number(/\d+$/.exec(finished.stderr)?.[0]) * 1024) / 1e6 };
  };
  const atMost = (limit: number) => [{ subject: 'ten times the input', over: [OURS], atMost: limit }];
  return {
    name: 'CLI: ten times the input',
    prepare: () => `${sales.prepare()} ${OURS} reads them with jsonLines on 2 threads.`,
    runs: 1,
    subjects: { [OURS]: read(1), 'ten times the input': read(10) },
    figures: { time: { unit: 's', comparisons: atMost(11) }, memory: { unit: 'MB', comparisons: atMost(1.1) } },
  };
}

const gaps = new Gaps();
const contests = [
  ...Object.entries(PLACEMENTS).map(features),
  ...(Object.keys(PAYLOADS) as PayloadName[]).filter((payload) => payload !== 'usual').map(payloads),
  drpc('a short argument', 'short', 1),
  drpc('1 MiB of non-ASCII text', 'вода', 2 ** 17),
  ...[1, 5].flatMap((copies) => [files('lines', copies), files('jsonLines', copies)]),
].map((contest) => gaps.caseOf(contest));

export const wide: Case[] = [...contests, tenTimes(), gaps.ranking()];
