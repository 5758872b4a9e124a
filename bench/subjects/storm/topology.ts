// A source and a chain of bolts, as java/Submit.java builds for Storm. It runs until the harness hangs up.

import { readFileSync } from 'node:fs';
import { type BoltOut, type Stream, start, Topology } from 'waterspout';
import { hashOf, Probe } from './probe.js';

export type BoltName = 'relay' | 'split' | 'sink' | 'count';

export interface ChainParams {
  readonly bolts: readonly BoltName[];
  /** By bolt. One that is left out has one task. */
  readonly tasks: Readonly<Partial<Record<BoltName, number>>>;
  readonly acked: boolean;
  readonly workers: number;
  /** The first bolt gets threads of its own, and the rest share one in each worker. */
  readonly unfused: boolean;
  /** A file whose number of lines is a power of two. */
  readonly textsPath: string;
  readonly socketPath: string;
}

export const FIELDS = { id: 'int32', text: 'string' } as const;
type Item = { id: number; text: string };
type Execute = (item: Item, out: BoltOut<typeof FIELDS, Record<never, never>>) => void;

export const STEPS: Record<BoltName, (probe: Probe, acked: boolean) => Execute> = {
  relay:
    () =>
    ({ id, text }, out) => {
      out.emit({ id, text });
    },
  split:
    () =>
    ({ id, text }, out) => {
      for (const word of text.split(' ')) out.emit({ id, text: word });
    },
  sink:
    (probe, acked) =>
    ({ id, text }) => {
      if (!acked) probe.time(id);
      probe.finish(id, hashOf(text));
    },
  count(probe, acked) {
    const sink = STEPS.sink(probe, acked);
    return (item, out) => {
      const entry = probe.counts.get(item.text);
      if (entry) entry.count++;
      else probe.counts.set(item.text, { count: 1 });
      sink(item, out);
    };
  },
};

export function addSource(topology: Topology, { acked, textsPath, socketPath }: ChainParams) {
  return topology.spout('source', {
    output: FIELDS,
    open(context, spoutOut) {
      const lines = readFileSync(textsPath, 'utf8').trimEnd().split('\n');
      // Strings of their own, as Java's are, and not slices of the file.
      const texts = lines.map((line) => Buffer.from(line).toString());
      const probe = new Probe(socketPath, context.component);
      probe.socket.on('close', () => spoutOut.end());
      return {
        nextTuple(out) {
          if (!probe.schedule.isDue(probe.emitted)) return;
          const id = probe.emitted++;
          out.emit({ id, text: texts[id & (texts.length - 1)] }, acked ? id : null);
        },
        ack(id: number) {
          probe.time(id);
          probe.finish(id, 1);
        },
      };
    },
  });
}

export default function build(params: ChainParams): Topology {
  const topology = new Topology('chain', import.meta.url);
  let sender: Stream<Item> = addSource(topology, params);
  for (const name of params.bolts) {
    sender = topology.bolt(name, {
      inputs: [name === 'count' ? sender.fieldsGrouping('text') : sender.localOrShuffleGrouping()],
      output: FIELDS,
      parallelism: params.tasks[name] ?? 1,
      isolated: params.unfused && name === params.bolts[0],
      open(context) {
        const probe = new Probe(params.socketPath, name, name === 'count' ? context.state() : undefined);
        return { execute: STEPS[name](probe, params.acked) };
      },
    });
  }
  return topology;
}

export async function measure(params: ChainParams) {
  const app = await start(build(params), {
    params: { ...params },
    ...(params.workers > 1 && { workers: params.workers }),
    ...(params.unfused && { threads: 1 }),
  });
  await app.done;
  return {};
}
