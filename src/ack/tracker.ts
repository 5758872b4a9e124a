import type { Plan } from '../topology/plan.js';
import { EdgeIds } from './edge-ids.js';
import type { Fault } from './fault.js';
import { Notice } from './notice.js';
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

/** Takes what happens to an executor's shares to the trees' owners, on this executor or another. */
export class Tracker {
  readonly edgeIds: EdgeIds;
  /** The owner number of this executor's relays. A spout task's is its id. */
  readonly relayOwner: number;
  /** By `treeKey`: trees that ended with inputs parked somewhere, since the executor last dropped such inputs. */
  readonly expired = new Set<number>();
  private readonly owners: (TreeOwner | null)[];
  private readonly executors: Int32Array;

  constructor(
    plan: Plan,
    executor: number,
    private readonly courier: Courier,
    random: () => number,
  ) {
    this.edgeIds = new EdgeIds(random);
    this.relayOwner = plan.tasks.length + 1 + executor;
    this.executors = Int32Array.from([-1, ...plan.tasks.map((task) => task.executor), ...plan.executors.keys()]);
    this.owners = Array.from(this.executors, () => null);
  }

  register(number: number, owner: TreeOwner): void {
    this.owners[number] = owner;
  }

  executorOf(owner: number): number {
    return this.executors[owner];
  }

  release(share: Share): void {
    if (--share.references !== 0 || share.silent) return;
    const { owner, slot, generation, low, high } = share;
    if (this.owners[owner] === null)
      this.courier.notify(this.executors[owner], Notice.ack, owner, slot, generation, low, high);
    else this.ack(owner, slot, generation, low, high);
  }

  /** The share must be a tracked one. It still has to be released. */
  fail(share: Share, fault: Fault): void {
    if (share.silent) return;
    share.silent = true;
    if (this.owners[share.owner] === null) this.courier.sendFault(this.executors[share.owner], share, fault);
    else this.receiveFault(share, fault);
  }

  /** For `park`, `resume` and `touch`. */
  tell(share: Share, kind: Notice, keeper = 0): void {
    const { owner, slot, generation } = share;
    if (owner === 0) return;
    if (this.owners[owner] === null)
      this.courier.notify(this.executors[owner], kind, owner, slot, generation, keeper, 0);
    else this.receive(kind, owner, slot, generation, keeper);
  }

  /** Lets the bolts that have inputs of this tree parked drop them. */
  expire(owner: number, generation: number): void {
    this.courier.broadcast(Notice.expired, owner, 0, generation);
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
}
