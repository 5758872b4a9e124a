// A spout task on its way to another executor: its position, and its trees with all that waits on them.

import { type Fault, packFault, unpackFault } from '../ack/fault.js';
import type { PackedTable } from '../ack/tree-table.js';
import { messageOf } from '../base/preview.js';
import { Cargo, unpackCargo } from '../codec/cargo.js';
import { Crate, openCrate } from '../codec/crate.js';
import type { PackedEmit } from './diversion.js';
import { checkCargo, checkWeight, immovable } from './immovable.js';
import { Attempt } from './replays.js';
import type { SpoutTask } from './spout-task.js';

export interface SpoutParcel {
  readonly task: number;
  readonly hasEnded: boolean;
  readonly table: PackedTable;
  /** A `Load`. */
  readonly cargo: Uint8Array;
  readonly emits: readonly PackedEmit[];
  readonly crate: Uint8Array;
}

/** Why a spout task cannot move just now. */
export interface Anchoring {
  readonly task: number;
  /** It follows "must move, and". */
  readonly why: string;
}

/** A ticket is a message id, or an `Attempt` with its stream's name for its route. */
interface Load {
  /** What `handOver` gave, if the spout has that. */
  readonly handed: [unknown] | [];
  readonly open: [slot: number, ticket: unknown][];
  readonly acks: unknown[];
  readonly faults: { ticket: unknown; fault: Fault }[];
  readonly waiting: unknown[];
}

/** How many tuples keep it from moving. A fresh task would not know their ids, and might emit them again. */
export function tuplesAnchoring({ spout, trees }: SpoutTask): number {
  const takesOutcomes = spout.handOver === undefined && (spout.ack !== undefined || spout.fail !== undefined);
  return takesOutcomes ? trees.limit.pending + trees.acks.length + trees.faults.length : 0;
}

export function whyAnchored(task: SpoutTask): Anchoring | null {
  const tuples = tuplesAnchoring(task);
  const why = task.isPulling
    ? 'its nextTuple has not returned, and may have taken a tuple from its source. Have it return on deactivate'
    : tuples > 0 &&
      `${tuples} of its tuples are still held or waiting for a retry. A new task would not know them. Give the spout a handOver`;
  return why ? { task: task.id, why } : null;
}

/** Throws if it cannot move, and changes nothing. Returns the way to pack it, which must be taken in the same turn. */
export function inspectSpout(task: SpoutTask): () => SpoutParcel {
  const { trees, replays } = task;
  const cargo = new Cargo();
  const plain = (ticket: unknown) => {
    const packed = replays === null ? ticket : { ...(ticket as Attempt), route: (ticket as Attempt).route.stream.name };
    checkCargo(task, cargo, packed, 'a pending tuple or message id');
    return packed;
  };
  const load: Load = {
    open: trees.table.openSlots().map((slot) => [slot, plain(trees.tickets[slot])]),
    acks: [...trees.acks].map(plain),
    faults: [...trees.faults].map(({ ticket, fault }) => ({ ticket: plain(ticket), fault: packFault(fault) })),
    waiting: (replays?.list() ?? []).map(plain),
    handed: handOver(task),
  };
  checkCargo(task, cargo, load.handed, 'a handOver with a result');
  checkWeight(task, cargo.bytes);
  return () => {
    const crate = new Crate();
    const emits = task.diversion.pack(crate);
    const { id, hasEnded } = task;
    task.hasLeft = true;
    task.runtime.tracker.register(trees.owner, null);
    return { task: id, hasEnded, table: trees.table.pack(), cargo: cargo.pack(load), emits, crate: crate.seal() };
  };
}

/** For a new task whose rebalance is called off. Null if the next must go on from where this one began. */
export function tryPackBack(task: SpoutTask): SpoutParcel | null {
  // Its tuples are all its own, and fail as it closes.
  if (whyAnchored(task) !== null) return null;
  task.hasLeft = true;
  let pack: () => SpoutParcel;
  try {
    pack = inspectSpout(task);
  } catch {
    return null;
  }
  task.probation.pass();
  return pack();
}

/** For a task that has not opened yet. Returns its `context.restored`. */
export function unpackSpout(task: SpoutTask, parcel: SpoutParcel, checkpoint: unknown): unknown {
  const { trees, replays } = task;
  const { handed, open, acks, faults, waiting } = unpackCargo<Load>(parcel.cargo).load;
  const revive = (ticket: unknown) => {
    if (replays === null) return ticket;
    const { route, ...rest } = ticket as Omit<Attempt, 'route'> & { route: string };
    return Object.assign(new Attempt(rest.id, task.routeNamed(route), rest.tuple), rest);
  };
  task.hasEnded = parcel.hasEnded;
  trees.table.unpack(parcel.table);
  for (const [slot, ticket] of open) trees.adopt(slot, revive(ticket));
  for (const ticket of acks) trees.acks.push(revive(ticket));
  for (const { ticket, fault } of faults) trees.faults.push({ ticket: revive(ticket), fault: unpackFault(fault) });
  for (const ticket of waiting) replays?.adopt(revive(ticket) as Attempt, task.runtime.clock.now());
  task.diversion.unpack(parcel.emits, openCrate(parcel.crate));
  return handed.length > 0 ? handed[0] : checkpoint;
}

function handOver(task: SpoutTask): Load['handed'] {
  const { spout } = task;
  try {
    return spout.handOver === undefined ? [] : [task.asRunning(() => spout.handOver?.())];
  } catch (cause) {
    throw immovable(task, `failed in handOver: ${messageOf(cause)}`, cause);
  }
}
