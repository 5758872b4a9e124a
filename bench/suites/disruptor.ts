// native/ring against the LMAX Disruptor. Both hold 65,536 events of 8 bytes, and every consumer adds up what it sees.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { delimiter, join } from 'node:path';
import { compileJar, resolveJars } from '../../interop/maven.js';
import { type Case, OURS, type Readings } from '../harness/case.js';
import { CACHE, ROOT } from '../harness/paths.js';
import { shared } from '../harness/shared.js';

const VERSION = '4.0.0';
const SUBJECTS = join(ROOT, 'bench/subjects/disruptor');
const MEASURE_MS = 400;
/** Each is a whole trial. The second runs on code that the JVM has compiled knowing how a trial ends. */
const WARM_UPS_MS = { ours: [100], lmax: [300, 200] };

interface Shape {
  readonly name: string;
  readonly description: string;
  readonly producers: number;
  /** For each consumer, how many stages before it have added one to every value. */
  readonly increments: readonly number[];
  readonly threads: number;
}

const oneToOne: Shape = {
  name: 'one-to-one',
  description: 'One producer and one consumer',
  producers: 1,
  increments: [0],
  threads: 2,
};
const OTHER_SHAPES: readonly Shape[] = [
  {
    name: 'pipeline',
    description: 'Three stages, each behind the last',
    producers: 1,
    increments: [0, 1, 2],
    threads: 4,
  },
  {
    name: 'multicast',
    description: 'Three consumers, which each see every event',
    producers: 1,
    increments: [0, 0, 0],
    threads: 4,
  },
  {
    name: 'several-producers',
    description: 'Three producers: a ring each for us, and one in all for them',
    producers: 3,
    increments: [0],
    threads: 4,
  },
  {
    name: 'round-trip',
    description: 'One event at a time, there and back over two rings',
    producers: 1,
    increments: [0, 0],
    threads: 2,
  },
];

const programs = shared(async () => {
  const ours = join(CACHE, 'ring-trial');
  const ring = join(ROOT, 'native/ring');
  const sources = readdirSync(ring).flatMap((file) => (file.endsWith('.cc') ? [join(ring, file)] : []));
  // Optimised as the addon is, so for no particular processor.
  const flags = ['-std=c++23', '-O3', '-fno-omit-frame-pointer', '-pthread', '-I', join(ROOT, 'native')];
  execFileSync('c++', [...flags, '-o', ours, join(SUBJECTS, 'ring-trial.cc'), ...sources]);
  const jars = await resolveJars([`com.lmax:disruptor:${VERSION}`]);
  const classpath = [...jars, await compileJar(join(SUBJECTS, 'java'), jars)].join(delimiter);
  return { ours: [ours], lmax: ['java', '-XX:+UseParallelGC', '-cp', classpath, 'RingTrial'] };
});

async function measure(side: 'ours' | 'lmax', shape: Shape, wait: string, batch: number): Promise<Readings> {
  const [command, ...first] = (await programs())[side];
  const args = [...first, shape.name, wait, batch, ...WARM_UPS_MS[side], MEASURE_MS].map(String);
  const lines = execFileSync(command, args, { encoding: 'utf8', timeout: 60_000 }).trim().split('\n');
  const [[elapsedNs], produced, sums] = lines.map((line) => line.trim().split(' ').map(BigInt));
  const events = produced.reduce((sum, count) => sum + count);
  const sent = produced.reduce((sum, count) => sum + (count * (count - 1n)) / 2n, 0n);
  assert.equal(produced.length, shape.producers);
  assert.deepEqual(
    sums,
    shape.increments.map((increment) => sent + BigInt(increment) * events),
  );
  return { rate: (Number(events) * 1e9) / Number(elapsedNs) };
}

function casesOf(shape: Shape, batch = 1, atLeast?: number): Case[] {
  const name = batch > 1 ? `${shape.name}-by-${batch}` : shape.name;
  const isCrowded = shape.threads > availableParallelism();
  const ours = (wait: string) => () => measure('ours', shape, wait, batch);
  const lmax = (wait: string) => () => measure('lmax', shape, wait, batch);
  const describe = (waits: string) => async () => {
    await programs();
    return `${shape.description}${isCrowded ? ', on too few cores' : ''}. Disruptor ${VERSION}, ${waits}.`;
  };
  async function betterSpin(): Promise<Readings> {
    const [spinning, yielding] = [await lmax('busy-spin')(), await lmax('yielding')()];
    return spinning.rate > yielding.rate ? spinning : yielding;
  }
  return [
    {
      name,
      // A busy spin without a core only waits for the scheduler.
      prepare: describe(isCrowded ? 'yielding' : 'the better of busy spin and yielding'),
      subjects: {
        [OURS]: ours('spin'),
        lmax: isCrowded ? lmax('yielding') : betterSpin,
        // Our waiter lets a streaming writer get 2 µs ahead. None of their strategies does, so this lends them ours.
        ...(shape === oneToOne && { 'lmax-with-our-wait': lmax('head-start') }),
      },
      figures: { rate: { unit: 'events/s', comparisons: atLeast ? [{ over: ['lmax'], atLeast }] : [] } },
    },
    {
      name: `${name}-adaptive`,
      prepare: describe('blocking'),
      subjects: { [OURS]: ours('adaptive'), lmax: lmax('blocking') },
      figures: { rate: { unit: 'events/s' } },
    },
  ];
}

export const disruptor: Case[] = [
  ...casesOf(oneToOne, 1, 2),
  ...casesOf(oneToOne, 64, 1),
  ...OTHER_SHAPES.flatMap((shape) => casesOf(shape)),
];
