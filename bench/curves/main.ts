// npm run bench:curves -- [NAME…] draws the plots of docs/tuning.md, each by one `waterspout bench`.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { roundsFor } from '../harness/calibrate.js';
import { compileSubjects } from '../harness/compile.js';
import { launch } from '../harness/launch.js';
import { ROOT, subjectPath } from '../harness/paths.js';
import { describeMachine } from '../harness/report.js';
import type { ChainParams } from '../subjects/curves/chain.js';

interface Curve extends ChainParams {
  readonly sweeps: readonly string[];
  readonly flags?: readonly string[];
}

const FOLDER = join(ROOT, 'docs/tuning');
const TIMING = ['--runs=1', '--measure-ms=900'];
/** A function that is slow is called seldom, and so V8 takes longer to give it to its best compiler. */
const WARM_UP_MS = { light: 900, heavy: 5000 };
const TWO_WORKERS = ['--workers=2', '--threads=1'];
const LOADS = 'params.rate=unlimited,100000';
const rounds = roundsFor(10);

const CURVES: Readonly<Record<string, Curve>> = {
  'workers-light': { title: 'Workers, with a bolt that does nothing', sweeps: ['workers=0,1,2,3,4', 'threads=1,2'] },
  'workers-heavy': {
    title: 'Workers of one thread, with a bolt that takes 10 µs',
    rounds,
    sweeps: ['workers=0,1,2,3,4'],
    flags: ['--threads=1'],
  },
  'batch-bytes': {
    title: 'Batch size between two workers',
    sweeps: ['transport.batchBytes=256,1024,4096,16384,65536,262144,1048576', LOADS],
    flags: TWO_WORKERS,
  },
  'flush-interval': {
    title: 'Flush interval between two workers',
    sweeps: ['transport.flushIntervalMs=0,0.05,0.25,1,5,25', LOADS],
    flags: TWO_WORKERS,
  },
  'max-spout-pending': {
    title: 'maxSpoutPending, on two threads or two workers',
    sweeps: ['maxSpoutPending=1,16,256,1024,4096,16384,131072,auto', 'workers=0,2'],
  },
  locality: {
    title: 'Local-or-shuffle against shuffle, on two threads or two workers',
    sweeps: ['params.grouping=shuffle,localOrShuffle', 'workers=0,2'],
  },
  skew: {
    title: 'Fields against partial key, with one hot key and a bolt that takes 10 µs',
    rounds,
    sweeps: ['params.hotShare=0,0.25,0.5,0.75,1', 'params.grouping=fields,partialKey'],
    flags: ['--threads=2'],
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CURVES);
const unknown = names.find((name) => !Object.hasOwn(CURVES, name));
if (unknown) throw new Error(`There is no curve "${unknown}". There are: ${Object.keys(CURVES).join(', ')}`);

await compileSubjects();
mkdirSync(FOLDER, { recursive: true });
console.log(describeMachine());
for (const name of names) {
  const { sweeps, flags = [], ...params } = CURVES[name];
  const { stdout } = await launch([
    join(ROOT, 'dist/cli.js'),
    'bench',
    subjectPath('curves/chain'),
    `--params=${JSON.stringify(params)}`,
    `--svg=${join(FOLDER, `${name}.svg`)}`,
    ...sweeps.map((sweep) => `--sweep=${sweep}`),
    ...flags,
    ...TIMING,
    `--warm-up-ms=${params.rounds ? WARM_UP_MS.heavy : WARM_UP_MS.light}`,
  ]);
  console.log(`\n${params.title}\n${stdout}`);
}
