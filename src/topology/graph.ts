// A topology once it has been checked: what the planner and the executors read.

import type { Schema } from '../codec/schema.js';

export type Grouping =
  | { readonly kind: 'shuffle' | 'localOrShuffle' | 'all' | 'global' | 'none' | 'direct' }
  /** `fields` are indexes into the stream's schema. */
  | { readonly kind: 'fields' | 'partialKey'; readonly fields: readonly number[] }
  | { readonly kind: 'custom'; readonly choose: (tuple: unknown, tasks: readonly number[]) => unknown };

export interface StreamNode {
  readonly component: ComponentNode;
  /** 'default' for the component's own stream, 'deadLetters' for a spout's dead letters. */
  readonly name: string;
  readonly schema: Schema;
  /** Its subscribers. They are all direct, or none is. */
  readonly edges: readonly Edge[];
}

export interface Edge {
  /** Its index in `Graph.edges`. */
  readonly id: number;
  readonly stream: StreamNode;
  readonly to: BoltNode;
  readonly grouping: Grouping;
  /** The name given to `Subscription.as`. */
  readonly tag: string | null;
  /** Both ends are in one cycle. */
  readonly inCycle: boolean;
}

/** What a component that runs on the host does for it. `request` is the index of an RPC's input. */
export type Port =
  | { readonly kind: 'input'; readonly maxQueued: number }
  | { readonly kind: 'output' }
  | { readonly kind: 'rpc'; readonly name: string; readonly request: number };

interface Node {
  readonly id: string;
  /** Its index in `Graph.components`. */
  readonly index: number;
  /** The default stream, then the named ones. Dead letters are not among them. */
  readonly streams: readonly StreamNode[];
  readonly parallelism: number | 'auto';
  readonly fixedParallelism: boolean;
  readonly isolated: boolean;
  readonly restartable: boolean;
  readonly port: Port | null;
  /** Every bolt that its tuples or dead letters can lead to. */
  readonly downstream: ReadonlySet<BoltNode>;
  /** The user's `open`, bound to its definition. */
  readonly open: (context: unknown, out?: unknown) => unknown;
}

export interface SpoutNode extends Node {
  readonly kind: 'spout';
  readonly deadLetters: StreamNode;
  /** Null leaves it to the run's setting. */
  readonly maxSpoutPending: number | 'auto' | null;
  readonly retry: { readonly attempts: number; readonly backoffMs: number } | null;
}

export interface BoltNode extends Node {
  readonly kind: 'bolt';
  readonly inputs: readonly Edge[];
  /** Its index in `Graph.stages`. */
  readonly stage: number;
  readonly tickMs: number | null;
  readonly concurrency: number;
  readonly batch: { readonly maxSize: number; readonly lingerMs: number };
  /** Its definition has `batch`. */
  readonly declaresBatch: boolean;
}

export type ComponentNode = SpoutNode | BoltNode;

export interface Graph {
  readonly name: string;
  /** The URL of the module that every thread imports. */
  readonly module: string;
  /** The options given to the topology's constructor, not yet checked. */
  readonly defaults: unknown;
  /** In the order of their declaration. */
  readonly components: readonly ComponentNode[];
  readonly edges: readonly Edge[];
  /** The bolts, upstream first. A cycle is one stage, and every other bolt is a stage of its own. */
  readonly stages: readonly (readonly BoltNode[])[];
}
