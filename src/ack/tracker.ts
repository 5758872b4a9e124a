import type { Plan } from '../topology/plan.js';
import { EdgeIds } from './edge-ids.js';
import { type Fault, packFault, unpackFault } from './fault.js';
import { Notice } from './notice.js';
import { executorsOfOwners } from './owners.js';
import { type Share, treeKey } from './share.js';
import type { TreeTable } from './tree-table.js';

/** A spout task, or an executor's relays. It hears only of trees that are open, and runs none of the user's code. */
export interface TreeOwner {
  readonly table: TreeTable;
  completed(slot: number): void;
  failed(slot: number, fault: Fault): void;
  touched(slot: number): void;
  parked(slot: number, keeper: number): void;
  resumed(slot: number): void;
}

export type TreeAddress = Pick<Share, 'owner' | 'slot' | 'generation'>;

/** The way to other executors. */
export interface Courier {
  notify(executor: number, kind: Notice, a: number, b: number, c: number, d: number, e: number): void;
  broadcast(kind: Notice, a: number, b: number, c: number): void;
  sendFault(executor: number, tree: TreeAddress, fault: Fault): void;
}

/** What was to be sent while a rebalance could be moving its tree's owner. Plain data. */
export type Errand =
  | readonly [kind: Notice, owner: number, slot: number, generation: number, a: number, b: number]
  | { readonly tree: TreeAddress; readonly fault: Fault };

/** Takes what happens to an executor's shares to the trees' owners, on this executor or another. */
export class Tracker {
  readonly edgeIds: EdgeIds;
  /** By `treeKey`: trees that ended with inputs parked somewhere, since the executor last dropped such inputs. */
  readonly expired = new Set<number>();
  private readonly owners: (TreeOwner | null)[] = [];
  private executors!: Int32Array;
  /** Null unless notices are being kept back. */
  private errands: Errand[] | null = null;

  constructor(
    plan: Plan,
    private readonly courier: Courier,
    random: () => number,
  ) {
    this.edgeIds = new EdgeIds(random);
    this.adopt(plan);
  }

  adopt(plan: Plan): void {
    this.executors = executorsOfOwners(plan);
    while (this.owners.length < this.executors.length) this.owners.push(null);
  }

  /** Null says that it is no longer on this executor. */
  register(number: number, owner: TreeOwner | null): void {
    this.owners[number] = owner;
  }

  get isKeepingBack(): boolean {
    return this.errands !== null;
  }

  /** From now on, what is for other executors waits. */
  keepBack(): void {
    this.errands ??= [];
  }

  /** Gives what has waited, and lets the rest go again. */
  takeErrands(): Errand[] {
    const errands = this.errands ?? [];
    this.errands = null;
    return errands;
  }

  run(errands: readonly Errand[]): void {
    for (const errand of errands) {
      if ('fault' in errand) this.sendFault(errand.tree, unpackFault(errand.fault));
      else if (errand[0] === Notice.expired) this.expire(errand[1], errand[3]);
      else this.send(...errand);
    }
  }

  executorOf(owner: number): number {
    return this.executors[owner];
  }

  release(share: Share): void {
    if (--share.references !== 0 || share.silent) return;
    const { owner, slot, generation, low, high } = share;
    this.send(Notice.ack, owner, slot, generation, low, high);
  }

  /** The share must be a tracked one. It still has to be released. */
  fail(share: Share, fault: Fault): void {
    if (share.silent) return;
    share.silent = true;
    this.sendFault(share, fault);
  }

  /** For `park`, `resume` and `touch`. */
  tell(share: Share, kind: Notice, keeper = 0): void {
    const { owner, slot, generation } = share;
    if (owner !== 0) this.send(kind, owner, slot, generation, keeper, 0);
  }

  /** Lets the bolts that have inputs of this tree parked drop them. */
  expire(owner: number, generation: number): void {
    if (this.errands === null) this.courier.broadcast(Notice.expired, owner, 0, generation);
    else this.errands.push([Notice.expired, owner, 0, generation, 0, 0]);
    this.receive(Notice.expired, owner, 0, generation, 0);
  }

  hasExpired(share: Share): boolean {
    return this.expired.size > 0 && this.expired.has(treeKey(share.owner, share.generation));
  }

  ack(number: number, slot: number, generation: number, low: number, high: number): void {
    const owner = this.owners[number] as TreeOwner;
    if (owner.table.isOpen(slot, generation) && owner.table.fold(slot, low, high)) owner.completed(slot);
  }

  receive(kind: number, number: number, slot: number, generation: number, keeper: number): void {
    if (kind === Notice.expired) {
      this.expired.add(treeKey(number, generation));
      return;
    }
    const owner = this.owners[number] as TreeOwner;
    if (!owner.table.isOpen(slot, generation)) {
      if (kind === Notice.park) this.expire(number, generation);
    } else if (kind === Notice.park) owner.parked(slot, keeper);
    else if (kind === Notice.resume) owner.resumed(slot);
    else owner.touched(slot);
  }

  receiveFault({ owner: number, slot, generation }: TreeAddress, fault: Fault): void {
    const owner = this.owners[number] as TreeOwner;
    if (owner.table.isOpen(slot, generation)) owner.failed(slot, fault);
  }

  private send(kind: Notice, owner: number, slot: number, generation: number, a: number, b: number): void {
    if (this.owners[owner] !== null) {
      if (kind === Notice.ack) this.ack(owner, slot, generation, a, b);
      else this.receive(kind, owner, slot, generation, a);
    }
    // A park comes only of a tuple, which a rebalance waits for. Kept back, it could be overtaken by its resume.
    else if (this.errands === null || kind === Notice.park)
      this.courier.notify(this.executors[owner], kind, owner, slot, generation, a, b);
    else this.errands.push([kind, owner, slot, generation, a, b]);
  }

  private sendFault({ owner, slot, generation }: TreeAddress, fault: Fault): void {
    const tree = { owner, slot, generation };
    if (this.owners[owner] !== null) this.receiveFault(tree, fault);
    else if (this.errands === null) this.courier.sendFault(this.executors[owner], tree, fault);
    else this.errands.push({ tree, fault: packFault(fault) });
  }
}
