import type { Call } from './call.js';

/**
 * One executor's share of a tree. All that the executor does for it, through any number of its tasks, is acked in
 * one message when the last reference is released. Only a hop to another executor needs an edge id.
 */
export interface Share {
  references: number;
  /** It will never be acked: it has failed, or belongs to no tree. */
  silent: boolean;
  /** The spout task or relay whose table has the tree, or 0 for none. */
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
