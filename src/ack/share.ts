import { Call } from './call.js';
import type { EdgeIds } from './edge-ids.js';

/**
 * One executor's share of a tree. All that the executor does for it, through any number of its tasks, is acked in
 * one message when the last reference is released. Only a hop to another executor needs an edge id.
 */
export interface Share {
  references: number;
  /** It will never be acked: it has failed, or belongs to no tree. */
  silent: boolean;
  /** The number of whoever has the tree in its table (`owners.ts`), or 0 for none. */
  readonly owner: number;
  readonly slot: number;
  readonly generation: number;
  /** With `high`: the XOR of the 64-bit edge id by which it came, and those by which it has left. */
  low: number;
  high: number;
  /** `retry` is playing this tree again. */
  readonly isReplay: boolean;
  readonly call: Call | null;
}

/** A literal, since a constructor that V8 does not inline costs several times as much. */
export function newShare(
  owner: number,
  slot: number,
  generation: number,
  low: number,
  high: number,
  isReplay: boolean,
  call: Call | null,
): Share {
  return { references: 1, silent: owner === 0, owner, slot, generation, low, high, isReplay, call };
}

export const UNTRACKED = newShare(0, 0, 0, 0, 0, false, null);

/** A number for a tree that no other open tree has. */
export function treeKey(owner: number, generation: number): number {
  return owner * 2 ** 32 + (generation >>> 0);
}

/** A share as plain data. */
export type PackedShare = Omit<Share, 'references'>;

/**
 * Turns one reference into a share that another executor can settle. Nothing need be sent to the tree's owner: the last
 * reference takes all that was owed to it, and each of the others a new edge id.
 */
export function packShare(share: Share, edgeIds: EdgeIds): PackedShare {
  if (--share.references === 0 || share.silent) return { ...share };
  const part = { ...share, low: edgeIds.next(), high: edgeIds.next() };
  share.low ^= part.low;
  share.high ^= part.high;
  return part;
}

export function unpackShare({ owner, slot, generation, low, high, isReplay, call, silent }: PackedShare): Share {
  if (owner === 0) {
    UNTRACKED.references++;
    return UNTRACKED;
  }
  const ownCall = call && new Call(call.serial, call.rpc, call.deadlineMs);
  const share = newShare(owner, slot, generation, low, high, isReplay, ownCall);
  share.silent = silent;
  return share;
}
