import { UNTRACKED } from '../ack/share.js';
import type { Fields, Tuple } from '../codec/fields.js';
import type { BoltOut } from '../task/bolt-out.js';
import type { SpoutDefinition } from '../topology/components.js';
import { DEFAULT_STREAM } from '../topology/declaration.js';
import type { Named, None } from '../topology/streams.js';
import { Topology } from '../topology/topology.js';
import { type ComponentHarness, createComponentHarness } from './harness.js';
import { Rig, type TestOptions } from './rig.js';

type OnStream<S extends Named> = { [N in keyof S]: { readonly stream: N; readonly tuple: Tuple<S[N]> } }[keyof S];

/** A tracked tuple that waits for the test to settle it. */
export type Delivery<F extends Fields, S extends Named> = OnStream<S & { default: F }> & {
  ack(): Promise<void>;
  fail(reason?: unknown): Promise<void>;
};

export interface SpoutHarness<F extends Fields, S extends Named> extends ComponentHarness<F, S> {
  /** The oldest first. Those that have timed out are gone, and a replay is a new one. */
  readonly pending: readonly Delivery<F, S>[];
  /** Acks what is pending now. The spout may then emit more. */
  ackAll(): Promise<void>;
  /** The position that its first task noted last, or undefined. */
  readonly checkpoint: unknown;
}

export interface SpoutTestOptions extends TestOptions {
  /** What its first task finds in `context.restored`. */
  restored?: unknown;
}

/** Held tuples do not count against 'auto', which would let an endless spout run away. */
const DEFAULT_MAX_PENDING = 1000;
const FIRST_TASK = 1;

/** Opens a spout in front of a bolt that holds every tracked tuple, and runs it until it has no more or must wait. */
export async function testSpout<const F extends Fields = None, const S extends Named = None, Id = unknown, R = never>(
  definition: SpoutDefinition<F, S, Id, R>,
  { restored, maxSpoutPending = DEFAULT_MAX_PENDING, ...options }: SpoutTestOptions = {},
): Promise<SpoutHarness<F, S>> {
  const deliveries = new Map<BoltOut, Delivery<F, S>>();
  const topology = new Topology('test', import.meta.url);
  const spout = topology.spout('spout', definition);
  topology.bolt('test', {
    inputs: [DEFAULT_STREAM, ...Object.keys(definition?.streams ?? {})].map((name) =>
      spout.stream(name).shuffleGrouping(),
    ),
    open: () => ({ execute: (tuple, out) => hold(tuple, out as unknown as BoltOut) }),
  });
  const rig = new Rig(topology, { ...options, maxSpoutPending });

  function hold(tuple: unknown, input: BoltOut): void {
    if (input.share === UNTRACKED) return;
    const delivery = {
      stream: input.source.stream,
      tuple,
      ack: () => rig.runFor(0, () => input.ack()),
      fail: (reason?: unknown) => rig.runFor(0, () => input.fail(reason)),
    };
    deliveries.set(input.hold(), delivery as Delivery<F, S>);
  }

  function stillHeld(): Map<BoltOut, Delivery<F, S>> {
    for (const input of deliveries.keys()) if (input.share === null || input.expired) deliveries.delete(input);
    return deliveries;
  }

  const { checkpoints } = rig.coordinator;
  checkpoints.set(FIRST_TASK, restored);
  await rig.start();
  return {
    ...createComponentHarness(rig, 'spout'),
    ackAll: () =>
      rig.runFor(0, () => {
        for (const input of stillHeld().keys()) input.ack();
      }),
    get pending() {
      return [...stillHeld().values()];
    },
    get checkpoint() {
      return checkpoints.get(FIRST_TASK);
    },
  };
}
