// What the jobs are made of.

import assert from 'node:assert/strict';
import { type App, type Emit, type Fields, type Options, start, Topology } from 'waterspout';

export interface JobParams<Name = string> {
  readonly name: Name;
  readonly size: number;
}

export interface Expectation {
  /** How many inputs all bolts together must have acked. */
  readonly acked: number;
  readonly options?: Options;
  /** What the host does. Without it, the input ends by itself. */
  drive?(app: App): Promise<void>;
}

export interface TopologyJob {
  declare(topology: Topology, size: number): Expectation;
}

/** `prepare` makes the input, and returns what is timed. That checks its own answer. */
export type Job = TopologyJob | { prepare(size: number): () => unknown };

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export function buildJob(module: string, job: Job, params: JobParams) {
  const topology = new Topology(params.name, module, { threads: 2 });
  const { acked, options, drive } = (job as TopologyJob).declare(topology, params.size);
  async function run() {
    const app = await start(topology, { ...options, params: { ...params } });
    await (drive ? drive(app).then(() => app.stop()) : app.done);
    const { components } = await app.metrics();
    const bolts = topology.describe().components.filter(({ kind }) => kind === 'bolt');
    assert.equal(
      bolts.reduce((sum, { id }) => sum + components[id].acked, 0),
      acked,
    );
  }
  return { topology, run };
}

/** Each task emits `count` tracked tuples, and ends. `prepare` runs when it opens, and returns what makes each. */
export function spoutOf<const F extends Fields>(output: F, count: number, prepare: () => (n: number) => Emit<F>) {
  return {
    output,
    open() {
      const make = prepare();
      let next = 0;
      return {
        nextTuple: (out: { emit(tuple: Emit<F>, id: number): unknown; end(): void }) =>
          next < count ? void out.emit(make(next), next++) : out.end(),
      };
    },
  };
}

export const NUMBER = { n: 'int32' } as const;
export const numbers = (count: number) => spoutOf(NUMBER, count, () => (n) => ({ n }));
export const SINK = { open: () => ({ execute() {} }) };
