import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import * as fc from 'fast-check';
import { expectSame } from '../codec/arbitraries.js';
import { damaged, damageWith } from './damage.js';
import { Progress } from './progress.mjs';

/** One parser. A sample is a valid input, and how to feed it. `write` and `read` may be async. */
export interface Target<Sample> {
  readonly samples: fc.Arbitrary<Sample>;
  write(sample: Sample): Buffer | Promise<Buffer>;
  /** It asserts what must hold of any input, valid or not. */
  read(bytes: Buffer, sample: Sample): unknown;
  /** What `read` gives for the bytes that `write` gave. */
  expected(sample: Sample): unknown;
  /** True of the parser's own way to refuse. */
  isRefusal(error): boolean;
  /** Inputs that are wrong beneath a sound syntax, which damage to the bytes would seldom leave. */
  variants?(sample: Sample): Buffer[];
  /** Pieces of the format, in Latin-1, that chance would seldom spell. */
  readonly tokens?: readonly string[];
}

const SAMPLES_PER_SEED = 20;
const DAMAGES_PER_SAMPLE = 16;

/** Each sample must make the round trip. Each damaged copy of it must be read or refused. */
export async function fuzz<Sample>(target: Target<Sample>): Promise<void> {
  const progress = new Progress(workerData.memory);
  const tally = { valid: 0, read: 0, refused: 0 };
  const endMs = performance.now() + workerData.seconds * 1000;
  let seed = workerData.firstSeed;

  async function trial(sample: Sample, damages): Promise<void> {
    const bytes = await target.write(sample);
    progress.begin(seed, bytes);
    expectSame(await target.read(Buffer.from(bytes), sample), target.expected(sample));
    tally.valid++;
    for (const input of [...damages.map((damage) => damaged(bytes, damage)), ...(target.variants?.(sample) ?? [])]) {
      progress.begin(seed, input);
      try {
        await target.read(input, sample);
        tally.read++;
      } catch (error) {
        if (!target.isRefusal(error)) throw error;
        tally.refused++;
      }
    }
  }

  const damages = fc.array(damageWith(target.tokens ?? []), { maxLength: 2 * DAMAGES_PER_SAMPLE, size: 'max' });
  const property = fc.property(target.samples, damages, trial);
  /** Shrinking may have ended on an input that passes, so the smallest that fails is tried once more. */
  async function onAllRunsComplete({ failed, counterexample }): Promise<void> {
    if (!failed) return;
    console.error(inspect(counterexample, { depth: 6, maxArrayLength: 20, maxStringLength: 200 }));
    await trial(...counterexample);
    throw new Error('It failed, and did not fail again');
  }
  const plugins = [() => ({ onAllRunsComplete })];
  do {
    await fc.assert(property, { seed, numRuns: SAMPLES_PER_SEED, plugins, noDefaultPlugins: true });
    seed++;
  } while (performance.now() < endMs);
  parentPort.postMessage(tally);
}
