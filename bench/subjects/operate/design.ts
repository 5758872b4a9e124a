// A spout "source" and a bolt "work", which can be given any of the faults that `doctor` knows.

import { pbkdf2 } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { type Options, Topology } from 'waterspout';
import { burn } from '../shared/samples.js';

export interface Design {
  readonly options?: Pick<Options, 'threads' | 'workers' | 'maxSpoutPending' | 'messageTimeoutMs'>;
  /** By default it emits for as long as it is asked. */
  readonly source?: 'idle' | 'paced' | 'blocks in ack' | 'awaits in ack';
  readonly sources?: 'auto';
  /** A second spout, "poller", which never has a tuple. */
  readonly poller?: 'blocks' | 'returns';
  readonly grouping?: 'shuffle' | 'localOrShuffle' | 'fields' | 'partialKey';
  /** Nine in ten tuples have the key "hot". */
  readonly isSkewed?: boolean;
  readonly parallelism?: number | 'auto';
  readonly concurrency?: number;
  readonly lingerMs?: number;
  /** By default it only burns `microseconds`. */
  readonly work?: 'awaits' | 'uses a pool' | 'loops' | 'batches';
  readonly microseconds?: number;
}

export type DesignParams = Design & { readonly roundsPerMicrosecond: number };

const KEYS = Array.from({ length: 1000 }, (_, index) => `key ${index}`);
const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));
const block = (durationMs: number) => void Atomics.wait(NEVER_NOTIFIED, 0, 0, durationMs);

export default function build(design: DesignParams): Topology {
  const topology = new Topology('operate', import.meta.url);
  const source = addSource(topology, design);
  if (design.poller)
    topology.spout('poller', { open: () => ({ nextTuple: () => design.poller === 'blocks' && block(20) }) });
  const { grouping = 'shuffle', parallelism = 1, concurrency = 1, lingerMs = 0, work } = design;
  const rounds = Math.round((design.microseconds ?? 0) * design.roundsPerMicrosecond);
  topology.bolt('work', {
    inputs: [
      grouping === 'fields' || grouping === 'partialKey'
        ? source[`${grouping}Grouping`]('key')
        : source[`${grouping}Grouping`](),
    ],
    ...{ parallelism, concurrency, ...(work === 'batches' && { batch: { maxSize: 1000, lingerMs } }) },
    open(context) {
      const callMs = context.counter('callMs');
      const derive = async () => {
        const startMs = performance.now();
        await promisify(pbkdf2)('password', 'salt', 10_000, 32, 'sha256');
        callMs.add(performance.now() - startMs);
      };
      let carried = 0;
      const close = () => context.gauge('carried').set(carried);
      if (work === 'batches') return { executeBatch() {} };
      if (work === 'awaits') return { execute: () => sleep(5) };
      if (work === 'uses a pool') return { execute: derive };
      if (work === 'loops') return { execute: ({ id }) => loopAt(id) };
      return {
        execute({ id }) {
          // As a float, the id can make V8 run the whole loop on floats, several times slower.
          carried ^= burn(id | 0, rounds);
        },
        close,
      };
    },
  });
  return topology;
}

function addSource(topology: Topology, { source, sources, isSkewed }: Design) {
  return topology.spout('source', {
    output: { id: 'number', key: 'string' },
    parallelism: sources ?? 1,
    open() {
      let id = 0;
      return {
        nextTuple(out) {
          if (source === 'idle') return;
          out.emit({ id, key: isSkewed && id % 10 > 0 ? 'hot' : KEYS[id % KEYS.length] }, id++);
          return source === 'paced' ? sleep(1) : undefined;
        },
        ack: source === 'blocks in ack' ? () => block(2) : source === 'awaits in ack' ? () => sleep(2) : undefined,
        fail() {},
      };
    },
  });
}

function loopAt(id: number): void {
  for (let left = id - 100; left === 0;) left = burn(left, 0);
}
