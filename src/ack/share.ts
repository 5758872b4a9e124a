import type { Call } from './call.js';

/**
 * One executor's share of a tree. All that the executor does for it, through any number of its tasks, is acked in
 * one message when the last reference is released. Only a hop to another executor needs an edge id.
 */
export class Share {
  references = 1;
  /** It will never be acked: it has failed, or belongs to no tree. */
  silent = false;

  constructor(
    /** The spout task or relay whose table has the tree, or 0 for none. */
    readonly owner: number,
    readonly slot: number,
    readonly generation: number,
    /** `retry` is playing this tree again. */
    readonly isReplay: boolean,
    /** With `high`: the XOR of the 64-bit edge id by which it came, and those by which it has left. */
    public low: number,
    public high: number,
    readonly call: Call | null,
  ) {}
}

export const UNTRACKED = new Share(0, 0, 0, false, 0, 0, null);
UNTRACKED.silent = true;

/** A number for a tree that no other open tree has. */
export function treeKey(owner: number, generation: number): number {
  return owner * 2 ** 32 + (generation >>> 0);
}
