import type { Options } from '../base/options.js';
import type { Emit, Fields } from '../codec/fields.js';
import { graphOf } from './build-graph.js';
import type { BoltDefinition, SpoutDefinition } from './components.js';
import { type DeclaredComponent, type DeclaredTopology, declared, TOPOLOGY } from './declaration.js';
import { describeGraph, type GraphDescription } from './describe.js';
import { boltHandle, spoutHandle } from './handles.js';
import { type Input, type InputDefinition, type Output, type Rpc, rpcComponentId } from './ports.js';
import type { BoltHandle, Named, None, SpoutHandle, Stream, Subscription, TupleOf } from './streams.js';

/**
 * Its module's default export is the topology, or a function that builds it from `params`. Every thread imports that
 * module (`import.meta.url`), and sees the same `process.argv.slice(2)` and `process.env`.
 * Declaring only records: `start` and `describe` check the graph.
 */
export class Topology {
  readonly [TOPOLOGY]: DeclaredTopology;

  constructor(name: string, module: string | URL, defaults?: Options) {
    this[TOPOLOGY] = { name, module, defaults, components: [] };
  }

  // biome-ignore lint/suspicious/noExplicitAny: a spout that names no type for its ids can still use them in `ack`.
  spout<const F extends Fields = None, const S extends Named = None, Id = any, R = never>(
    id: string,
    definition: SpoutDefinition<F, S, Id, R>,
  ): SpoutHandle<F, S, R> {
    return spoutHandle(record(this, 'spout', id, definition));
  }

  bolt<
    const Subs extends readonly Subscription<unknown>[],
    const F extends Fields = None,
    const S extends Named = None,
  >(id: string, definition: { inputs: Subs } & BoltDefinition<TupleOf<Subs>, F, S>): BoltHandle<TupleOf<Subs>, F, S> {
    return boltHandle(record(this, 'bolt', id, definition));
  }

  /** A spout that the host application feeds. */
  input<const F extends Fields>(id: string, definition: InputDefinition<F>): Input<F> {
    return { ...spoutHandle<F, None>(record(this, 'spout', id, definition, { kind: 'input' })), fedByHost: true };
  }

  /** Delivers a stream to the host application. */
  output<T>(id: string, from: Stream<T>): Output<T> {
    record(this, 'bolt', id, from, { kind: 'output' });
    return { id };
  }

  /** DRPC: a call's replies are the tuples that `reply` carries within its tree. One anchored to several calls fails them. */
  rpc<F extends Fields, T>(name: string, request: Input<F>, reply: Stream<T>): Rpc<Emit<F>, T> {
    record(this, 'bolt', rpcComponentId(name), reply, { kind: 'rpc', name, request });
    return { name };
  }

  /** The components, streams and groupings, as JSON. It starts nothing. */
  describe(): GraphDescription {
    return describeGraph(graphOf(this));
  }
}

/** True for a `Topology` of any copy of this package. */
export function isTopology(value: unknown): value is Topology {
  return declared(value, TOPOLOGY) !== undefined;
}

function record(
  topology: Topology,
  kind: 'spout' | 'bolt',
  id: unknown,
  definition: unknown,
  port?: DeclaredComponent['port'],
): DeclaredComponent {
  const component = { kind, id, definition, addedInputs: [], port };
  topology[TOPOLOGY].components.push(component);
  return component;
}
