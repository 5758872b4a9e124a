import type { ComponentNode, Graph } from '../topology/graph.js';
import { callOfAll } from './call.js';
import type { Fault } from './fault.js';
import { inTurn } from './in-turn.js';
import { Notice } from './notice.js';
import { newShare, type PackedShare, packShare, type Share, treeKey, UNTRACKED, unpackShare } from './share.js';
import type { Tracker, TreeOwner } from './tracker.js';
import { type PackedTable, TreeTable } from './tree-table.js';

export interface PackedRelays {
  readonly table: PackedTable;
  readonly open: readonly { readonly slot: number; readonly maker: number; readonly parents: PackedShare[] }[];
}

const NO_PARENTS: readonly Share[] = [];

/**
 * A tuple anchored to several trees starts a tree of its own, a relay, which keeps a reference to each and passes on
 * whatever happens to it. So every tuple belongs to one tree, however many inputs it was made from.
 */
export class Relays implements TreeOwner {
  readonly table: TreeTable;
  /** By slot: the parents whose trees are not known to be over. */
  private readonly parents: (readonly Share[])[] = [];
  private readonly makers: ComponentNode[] = [];

  constructor(
    private readonly owner: number,
    private readonly tracker: Tracker,
    random: () => number,
  ) {
    this.table = new TreeTable(random);
    tracker.register(owner, this);
  }

  /** A share that stands for all of `shares`, which it may keep. The caller releases the share. */
  join(shares: readonly Share[], maker: ComponentNode): Share {
    const parents = distinctTrees(shares);
    for (const parent of parents) parent.references++;
    if (parents.length === 1) return parents[0];
    if (parents.length === 0) {
      UNTRACKED.references++;
      return UNTRACKED;
    }
    const slot = this.table.open();
    this.parents[slot] = parents;
    this.makers[slot] = maker;
    const isReplay = parents.some((parent) => parent.isReplay);
    const hasCall = parents.some((parent) => parent.call !== null);
    return newShare(
      this.owner,
      slot,
      this.table.generationOf(slot),
      0,
      0,
      isReplay,
      hasCall ? callOfAll(parents.map((parent) => parent.call)) : null,
    );
  }

  completed(slot: number): void {
    const parents = this.close(slot);
    inTurn(() => {
      for (const parent of parents) this.tracker.release(parent);
    });
  }

  failed(slot: number, fault: Fault): void {
    const parents = this.close(slot);
    inTurn(() => {
      for (const parent of parents) {
        this.tracker.fail(parent, fault);
        this.tracker.release(parent);
      }
    });
  }

  touched(slot: number): void {
    this.passOn(slot, Notice.touch);
  }

  parked(slot: number, keeper: number): void {
    if (this.table.park(slot, keeper)) this.passOn(slot, Notice.park, keeper);
  }

  resumed(slot: number): void {
    if (this.table.resume(slot)) this.passOn(slot, Notice.resume);
  }

  /** Forgets the parents whose trees are over. A relay expires with its last. */
  dropExpired(isOver: (share: Share) => boolean): void {
    for (const slot of this.table.openSlots()) {
      this.parents[slot] = this.parents[slot].filter((parent) => !isOver(parent));
      if (this.parents[slot].length === 0) this.close(slot);
    }
  }

  failThoseOf(isAffected: (maker: ComponentNode) => boolean, fault: Fault): void {
    // Failing one can close another, which is its parent.
    for (const slot of this.table.openSlots()) {
      if (this.table.generationOf(slot) !== 0 && isAffected(this.makers[slot])) this.failed(slot, fault);
    }
  }

  /** They go to another executor. */
  pack(): PackedRelays {
    const { table, tracker } = this;
    tracker.register(this.owner, null);
    const open = table.openSlots().map((slot) => ({
      slot,
      maker: this.makers[slot].index,
      parents: this.parents[slot].map((parent) => packShare(parent, tracker.edgeIds)),
    }));
    return { table: table.pack(), open };
  }

  unpack({ table, open }: PackedRelays, graph: Graph): void {
    this.table.unpack(table);
    for (const { slot, maker, parents } of open) {
      this.parents[slot] = parents.map(unpackShare);
      this.makers[slot] = graph.components[maker];
    }
  }

  private passOn(slot: number, kind: Notice, keeper = 0): void {
    const parents = this.parents[slot];
    inTurn(() => {
      for (const parent of parents) this.tracker.tell(parent, kind, keeper);
    });
  }

  private close(slot: number): readonly Share[] {
    const parents = this.parents[slot];
    if (this.table.keeperOf(slot) !== 0) {
      this.passOn(slot, Notice.resume);
      this.tracker.expire(this.owner, this.table.generationOf(slot));
    }
    this.parents[slot] = NO_PARENTS;
    this.table.close(slot);
    return parents;
  }
}

/** One share of a tree keeps it open as well as several do. */
function distinctTrees(shares: readonly Share[]): readonly Share[] {
  const isTracked = (share: Share) => share.owner !== 0;
  const tracked = shares.every(isTracked) ? shares : shares.filter(isTracked);
  if (tracked.length < 2) return tracked;
  if (tracked.length === 2) {
    const [first, second] = tracked;
    return first.owner === second.owner && first.generation === second.generation ? [first] : tracked;
  }
  return [...new Map(tracked.map((share) => [treeKey(share.owner, share.generation), share])).values()];
}
