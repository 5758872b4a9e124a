// Each feature is a variation on one chain: source, relay, sink.

import type {
  Bolt,
  BoltDefinition,
  BoltOut,
  Context,
  Fields,
  Held,
  None,
  Retry,
  Stream,
  Subscription,
  Topology,
} from 'waterspout';
import { fieldsOf, type Item, type Receipts } from './payloads.js';

export type Usual = { readonly id: number; readonly name: string; readonly level: number };
type Relay = Bolt<Usual, Fields, None>;
type Middle = (topology: Topology, from: Stream<Usual>) => Stream<Usual>;

export interface Feature {
  readonly source?: 'untracked' | 'iterable' | 'host';
  readonly retry?: Retry;
  /** Default: one relay. */
  readonly middle?: Middle;
  /** How the sink subscribes. Default: shuffle. */
  readonly grouping?: (from: Stream<Usual>) => Subscription<Usual>;
  readonly sink?: Omit<BoltDefinition<Item, None, None>, 'open'> | 'host';
  readonly openSink?: (receipts: Receipts) => Bolt<Item, None, None>;
  /** How many times each tuple reaches the sink. */
  readonly copies?: number;
  /** It has much code to compile, or others are judged by it, so it runs for longer. */
  readonly isLong?: boolean;
}

const TASKS = 4;
const BREADTH = 1000;
const DEPTH = 100;
const REFUSAL = new Error('One in a hundred fails');

function addRelay(topology: Topology, id: string, from: Stream<Usual>, open: (context: Context) => Relay, tasks = 1) {
  const definition = { inputs: [from.shuffleGrouping()], output: fieldsOf('usual'), parallelism: tasks, open };
  return topology.bolt(id, definition) as unknown as Stream<Usual>;
}

const relayOf =
  (open: (context: Context) => Relay, tasks = 1): Middle =>
  (topology, from) =>
    addRelay(topology, 'relay', from, open, tasks);

const passOn = (tuple: Usual, out: BoltOut<Fields, None>) => void out.emit(tuple);
/** V8 optimises by function, and bolts that someone wrote one by one have a function each. */
const ownCopy = (id: string): typeof passOn => new Function(`return ${passOn} // ${id}`)();

export function chain(relays: number, executeOf = ownCopy): Middle {
  const ids = Array.from({ length: relays }, (_, index) => `relay-${index}`);
  return (topology, source) =>
    ids.reduce((from, id) => addRelay(topology, id, from, () => ({ execute: executeOf(id) })), source);
}

const grouped = (grouping: Feature['grouping']): Feature => ({ grouping, sink: { parallelism: TASKS } });

const cycle: Middle = (topology, from) => {
  const output = { id: 'int32', name: 'string', level: 'number' } as const;
  const loop = topology.bolt('loop', {
    inputs: [from.shuffleGrouping()],
    output,
    streams: { again: output },
    parallelism: 2,
    open: () => ({
      // The level counts the rounds in its ten thousands.
      execute({ id, name, level }, out) {
        if (level < DEPTH * 1e4) out.to('again').emit({ id, name, level: level + 1e4 });
        else out.emit({ id, name, level: level - DEPTH * 1e4 });
      },
    }),
  });
  loop.addInput(loop.stream('again').shuffleGrouping());
  return loop;
};

function openJoin(): Relay {
  let first: { tuple: Usual; held: Held<Fields, None> } | undefined;
  return {
    execute(tuple, out) {
      if (first) {
        out.emit(first.tuple, [first.held]);
        out.emit(tuple, [first.held]);
        first.held.ack();
      }
      first = first ? undefined : { tuple, held: out.hold() };
    },
    finish() {
      first?.held.emit(first.tuple);
      first?.held.ack();
    },
  };
}

export const FEATURES = {
  '3 components': { isLong: true },
  '20 components': { middle: chain(18), isLong: true },
  '20 components that share a function': { middle: chain(18, () => passOn), isLong: true },
  '200 tasks': { middle: relayOf(() => ({ execute: passOn }), 99), sink: { parallelism: 100 }, isLong: true },
  untracked: { source: 'untracked' },
  fromIterable: { source: 'iterable' },
  'an output to the host': { sink: 'host' },
  shuffleGrouping: grouped((from) => from.shuffleGrouping()),
  localOrShuffleGrouping: grouped((from) => from.localOrShuffleGrouping()),
  noneGrouping: grouped((from) => from.noneGrouping()),
  fieldsGrouping: grouped((from) => from.fieldsGrouping('name')),
  'fieldsGrouping on two fields': grouped((from) => from.fieldsGrouping('name', 'level')),
  partialKeyGrouping: grouped((from) => from.partialKeyGrouping('name')),
  allGrouping: { ...grouped((from) => from.allGrouping()), copies: TASKS },
  globalGrouping: grouped((from) => from.globalGrouping()),
  customGrouping: grouped((from) => from.customGrouping(({ id }, tasks) => tasks[id % TASKS])),
  directGrouping: {
    ...grouped((from) => from.directGrouping()),
    middle: relayOf((context) => {
      const tasks = context.tasksOf('sink');
      return { execute: (tuple, out) => out.emitDirect(tasks[tuple.id % TASKS], tuple) };
    }),
  },
  'trees 100 deep, in a cycle': { middle: cycle },
  'trees 1,000 broad': {
    middle: relayOf(() => ({
      execute(tuple, out) {
        for (let copy = 0; copy < BREADTH; copy++) out.emit(tuple);
      },
    })),
    copies: BREADTH,
  },
  'two anchors': { middle: relayOf(openJoin) },
  executeBatch: {
    openSink: (receipts) => ({
      executeBatch(items) {
        for (const item of items) receipts.add(item);
      },
    }),
  },
  'async, concurrency 64': {
    sink: { concurrency: 64 },
    openSink: (receipts) => ({ execute: async (item) => receipts.add(item) }),
  },
  'held until a 10 ms tick': {
    sink: { tickMs: 10 },
    openSink(receipts) {
      const held: Held[] = [];
      return {
        execute(item, out) {
          receipts.add(item);
          held.push(out.hold());
        },
        tick() {
          for (const input of held.splice(0)) input.ack();
        },
      };
    },
  },
  'retry, one in 100 failing': {
    retry: { attempts: 100, backoffMs: 0 },
    openSink(receipts) {
      let seen = 0;
      return {
        execute(item) {
          if (++seen % 100 === 0) throw REFUSAL;
          receipts.add(item);
        },
      };
    },
  },
} satisfies Record<string, Feature>;

export type FeatureName = keyof typeof FEATURES;
