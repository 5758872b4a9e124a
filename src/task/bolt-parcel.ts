// What one bolt task passes to another in a rebalance: entries of its state, held inputs, and emits that had to wait.

import { Notice } from '../ack/notice.js';
import { type PackedShare, packShare, type Share, unpackShare } from '../ack/share.js';
import { unpackCargo } from '../codec/cargo.js';
import { Crate, openCrate } from '../codec/crate.js';
import { heirOf, type Plan } from '../topology/plan.js';
import { type BoltOut, InputState } from './bolt-out.js';
import type { BoltTask } from './bolt-task.js';
import type { PackedEmit } from './diversion.js';
import { crateInputs, type Manifest } from './manifest.js';
import { Redelivery } from './redelivery.js';
import type { Origin } from './route.js';

interface PackedInput {
  /** Null if it is settled. */
  readonly share: PackedShare | null;
  readonly state: number;
  readonly edge: number;
  readonly sender: number;
}

export interface BoltParcel {
  /** The one that gets it. */
  readonly task: number;
  /** A `Load`, and the inputs that are its guests. */
  readonly cargo: Uint8Array;
  readonly guests: readonly PackedInput[];
  /** To be executed again. The crate has their tuples, and then those of `emits`. */
  readonly inputs: readonly PackedInput[];
  readonly emits: readonly PackedEmit[];
  readonly crate: Uint8Array;
}

type Load = [keys: unknown[], values: unknown[]];

/** Stands for the tuple of an input in `state`, which only messages would show. */
const MOVED_TUPLE = 'an input that it has held since before a rebalance';

/** Takes it all from the task. */
export function packBolt(manifest: Manifest, next: Plan): BoltParcel[] {
  const { task, isLeaving, going } = manifest;
  const heir = isLeaving && !task.diversion.isEmpty ? manifest.consignmentFor(heirOf(next, task.plan).id) : null;
  for (const input of manifest.needless) {
    task.inputs.ack(input);
    task.inputs.giveAway(input);
  }
  if (!isLeaving && going.includes(1)) task.state?.deleteWhere((place) => going[place] === 1);
  return [...manifest.consignments].map(([to, consignment]) => {
    const { keys, values, cargo, inputs } = consignment;
    const crate = new Crate();
    crateInputs(inputs, crate);
    return {
      task: to,
      guests: cargo.guests.map(packInput),
      inputs: inputs.map(packInput),
      emits: consignment === heir ? task.diversion.pack(crate) : [],
      cargo: cargo.pack([keys, values] satisfies Load),
      crate: crate.seal(),
    };
  });
}

export function unpackBolt(
  task: BoltTask,
  parcel: BoltParcel,
  originOf: (edge: number, sender: number) => Origin,
): void {
  const { graph, tracker } = task.runtime;
  const { load, guests } = unpackCargo<Load>(parcel.cargo);
  const [keys, values] = load;
  for (const [index, { share, state, edge, sender }] of parcel.guests.entries()) {
    const made = new task.code.Out(task, (share && unpackShare(share)) as Share, originOf(edge, sender), MOVED_TUPLE);
    const input: BoltOut = Object.setPrototypeOf(Object.assign(guests[index], made), Object.getPrototypeOf(made));
    task.inputs.adopt(input, state);
  }
  const state = keys.length > 0 ? task.useState() : null;
  state?.reserve(keys.length);
  for (let index = 0; index < keys.length; index++) state?.set(keys[index], values[index]);
  task.phases.noteNews();

  const takeTuple = openCrate(parcel.crate);
  const inputs = parcel.inputs.map((input) => {
    const { stream, tag } = graph.edges[input.edge];
    const tuple = takeTuple(stream.schema);
    const share = unpackShare(input.share as PackedShare);
    if (input.state & InputState.parked) tracker.tell(share, Notice.resume);
    return { tuple: tag === null ? tuple : { from: tag, tuple }, share, origin: originOf(input.edge, input.sender) };
  });
  if (inputs.length > 0) Redelivery.to(task, inputs);
  task.diversion.unpack(parcel.emits, takeTuple);
}

function packInput(input: BoltOut): PackedInput {
  const { share, state, origin, task } = input;
  const isOpen = (state & InputState.kept) !== 0;
  task.inputs.giveAway(input);
  // One that has expired has no reference to give.
  const packed = share && (isOpen ? packShare(share, task.runtime.tracker.edgeIds) : { ...share, silent: true });
  return { share: packed, state, edge: origin.edge, sender: origin.source.task };
}
