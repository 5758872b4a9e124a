import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Case, type Comparison, OURS, type Subject, subjectsNamed, THREADS } from '../harness/case.js';
import { Corpus } from '../harness/corpus.js';
import { launch, trial } from '../harness/launch.js';
import { COMPILED, ROOT, subjectPath } from '../harness/paths.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';
import type { IdleParams } from '../subjects/word-count/idle.js';

const VARIED = { vocabulary: 100_000, ornate: true };
const IDLE_TIMING: Timing = { warmUpMs: 3000, measureMs: 27_000 };

/** Node's arguments for each subject. The file follows them. */
type Programs = Readonly<Record<string, readonly string[]>>;

const cli = (module: string) => [join(ROOT, 'dist/cli.js'), 'run', '--threads', String(THREADS), module];
const compiled: Programs = { [OURS]: cli(join(COMPILED, 'examples/word-count.js')) };
const fromTypeScript: Programs = { 'waterspout from TypeScript': cli(join(ROOT, 'examples/word-count.ts')) };
const peers: Programs = {
  'plain loop': [subjectPath('word-count/plain-loop')],
  'node:stream': [subjectPath('word-count/node-stream')],
};

function subjectsOf(programs: Programs, measure: (args: readonly string[]) => ReturnType<Subject>) {
  return subjectsNamed(Object.keys(programs), (name) => () => measure(programs[name]));
}

async function count(corpus: Corpus, args: readonly string[]) {
  const finished = await launch([...args, corpus.path]);
  corpus.assertCounted(finished.stdout);
  return finished;
}

function speed(name: string, corpus: Corpus, programs: Programs, comparisons: Comparison[] = []): Case {
  return {
    name,
    prepare: () => corpus.prepare(),
    warmUpRound: true,
    subjects: subjectsOf(programs, async (args) => {
      const { elapsedSeconds } = await count(corpus, args);
      return { rate: corpus.words / elapsedSeconds };
    }),
    figures: { rate: { unit: 'words/s', comparisons } },
  };
}

function memory(size: string, corpus: Corpus, programs: Programs): Case {
  const probe = ['--import', pathToFileURL(subjectPath('word-count/peak-memory')).href];
  return {
    name: `peak memory, ${size}`,
    prepare: () => corpus.prepare(),
    runs: 1,
    subjects: subjectsOf(programs, async (args) => {
      const { stderr } = await count(corpus, [...probe, ...args]);
      return { resident: (Number(/\d+$/.exec(stderr)?.[0]) * 1024) / 1e6 };
    }),
    figures: { resident: { unit: 'MB', comparisons: [{ atMost: 300 }] } },
  };
}

const firstTuple: Case = {
  name: 'launch to first tuple',
  runs: 9,
  warmUpRound: true,
  subjects: subjectsOf(
    {
      [OURS]: cli(subjectPath('word-count/first-tuple')),
      'Node alone': ['--eval', "console.log('first ' + process.hrtime.bigint())"],
    },
    async (args) => {
      const { stdout, launchedAtNs } = await launch(args);
      assert.match(stdout, /^first \d+\n$/);
      return { delay: Number(BigInt(stdout.split(' ')[1]) - launchedAtNs) / 1e6 };
    },
  ),
  figures: { delay: { unit: 'ms', comparisons: [{ atMost: 200 }] } },
};

function idle(deactivated: boolean): Case {
  return {
    name: `idle, ${deactivated ? 'deactivated' : 'active'}`,
    runs: 1,
    prepare: () => `10 polled spout tasks and 40 bolt tasks. ${describeTiming(IDLE_TIMING)}`,
    subjects: { [OURS]: trial<IdleParams>('word-count/idle', { ...IDLE_TIMING, threads: THREADS, deactivated }) },
    figures: { CPU: { unit: '% of a core', comparisons: [{ atMost: 1 }] }, 'next tuple': { unit: 'ms' } },
  };
}

export const wordCount: Case[] = [
  speed('100 MB of varied text', new Corpus(VARIED), { ...compiled, ...fromTypeScript, ...peers }, [
    { over: ['plain loop'], atLeast: 1.4 },
  ]),
  speed('100 MB of 1,000 distinct words', new Corpus({ vocabulary: 1000, ornate: false }), { ...compiled, ...peers }),
  memory('100 MB', new Corpus(VARIED), { ...compiled, ...fromTypeScript, ...peers }),
  memory('1 GB', new Corpus(VARIED, 10), compiled),
  firstTuple,
  idle(false),
  idle(true),
];
