import type { Call } from '../ack/call.js';
import type { Fault } from '../ack/fault.js';
import { spoutOwner } from '../ack/owners.js';
import { newShare } from '../ack/share.js';
import type { Tracker, TreeOwner } from '../ack/tracker.js';
import { TreeTable } from '../ack/tree-table.js';
import { Queue } from '../base/queue.js';
import { PendingLimit, type Reach } from '../flow/pending-limit.js';
import { TaskCell } from '../metrics/board.js';
import { LatencySampler } from '../metrics/latency-sampler.js';
import type { SpoutNode } from '../topology/graph.js';
import type { Route } from './route.js';
import type { Run } from './runtime.js';
import type { SpoutTask } from './spout-task.js';
import { timeoutFault } from './timeout-fault.js';

/** With two sweeps of delay at the most, a tree times out within 1.2 times its timeout. */
const SWEEPS_PER_TIMEOUT = 10;

/**
 * A spout task's tracked tuples, from emit to outcome. Each has a ticket, which comes back in `acks` or `faults` and
 * is never looked at here.
 */
export class PendingTrees implements TreeOwner {
  readonly owner: number;
  readonly table: TreeTable;
  readonly limit: PendingLimit;
  readonly sampler: LatencySampler;
  readonly acks = new Queue<unknown>();
  readonly faults = new Queue<{ ticket: unknown; fault: Fault }>();
  /** False if nobody would take from `acks`. */
  keepsAcks = true;
  /** By slot. */
  readonly tickets: unknown[] = [];
  private readonly tracker: Tracker;
  private readonly graceMs: number;
  private nextSweepAt = 0;
  /** Time for which a slow call has kept this thread from moving its trees on. It does not count against them. */
  private stalledMs = 0;

  constructor(private readonly task: SpoutTask) {
    const { node, runtime, run } = task;
    const { maxSpoutPending, messageTimeoutMs } = runtime.settings;
    this.table = new TreeTable(runtime.random);
    this.limit = new PendingLimit(node.maxSpoutPending ?? maxSpoutPending, reachOf(node, run), messageTimeoutMs);
    this.graceMs = [...node.downstream].reduce((sum, bolt) => sum + (bolt.tickMs ?? 0), 0);
    this.sampler = new LatencySampler(run.board.latenciesOf(task.id), runtime.random);
    this.tracker = runtime.tracker;
    this.owner = spoutOwner(task.id);
  }

  useEpoch(run: Run): void {
    this.limit.setReach(reachOf(this.task.node, run));
    this.sampler.buckets = run.board.latenciesOf(this.task.id);
  }

  /** Counts a tree that has come from another task with its table. */
  adopt(slot: number, ticket: unknown): void {
    const { table, limit } = this;
    this.tickets[slot] = ticket;
    limit.add(table.bytesOf(slot));
    if (table.keeperOf(slot) === 0) table.setRound(slot, limit.startFlowing());
  }

  get hasOutcomes(): boolean {
    return this.acks.length + this.faults.length > 0;
  }

  get sweepAt(): number {
    // No ack can come while a rebalance has frozen the run. The next sweep takes that time for a stall.
    return this.table.size > 0 && !this.tracker.isKeepingBack ? this.nextSweepAt : Infinity;
  }

  /** Starts a tree. If the tuple is refused there is none, and no outcome. */
  emit(
    route: Route,
    tuple: unknown,
    to: unknown,
    ticket: unknown,
    isReplay: boolean,
    call: Call | null,
  ): readonly number[] {
    const { table, task, limit } = this;
    const slot = table.open(limit.startFlowing());
    const share = newShare(this.owner, slot, table.generation, 0, 0, isReplay, call);
    this.tickets[slot] = ticket;
    limit.add(0);
    if (--this.sampler.untilNext === 0) this.time(slot);
    let taskIds: readonly number[];
    try {
      taskIds = route.emit(task, share, tuple, to);
    } catch (error) {
      if (table.isOpen(slot, share.generation)) this.close(slot, false);
      throw error;
    }
    // What `Tracker.release` does, without looking for an owner that is at hand.
    if (!table.isOpen(slot, share.generation)) share.references--;
    else if (--share.references === 0 && table.fold(slot, share.low, share.high)) this.completed(slot);
    else {
      table.setBytes(slot, task.lastSize);
      limit.weigh(task.lastSize);
    }
    return taskIds;
  }

  completed(slot: number): void {
    const ticket = this.close(slot, true);
    this.task.cells[this.task.at + TaskCell.acked]++;
    if (this.keepsAcks) this.acks.push(ticket);
  }

  failed(slot: number, fault: Fault): void {
    const { task } = this;
    task.cells[task.at + TaskCell.failed]++;
    // The bolt that threw has told of an error.
    if (fault.kind === 'error') task.cells[task.at + TaskCell.errored]++;
    else {
      task.cells[task.at + (fault.kind === 'lost' ? TaskCell.lost : TaskCell.timedOut)]++;
      task.noteFault(fault);
    }
    this.faults.push({ ticket: this.close(slot, false), fault });
  }

  touched(slot: number): void {
    this.table.touch(slot);
  }

  parked(slot: number, keeper: number): void {
    const { table } = this;
    if (table.park(slot, keeper)) this.limit.stopFlowing(table.roundOf(slot));
    if (keeper > 0 && this.graceMs > 0 && this.ticks(keeper)) table.grace(slot);
  }

  resumed(slot: number): void {
    if (this.table.resume(slot)) this.table.setRound(slot, this.limit.startFlowing());
  }

  failAll(fault: Fault, isSpared = (_ticket: unknown) => false): void {
    for (const slot of this.table.openSlots()) if (!isSpared(this.tickets[slot])) this.failed(slot, fault);
  }

  /** The acks that had arrived by `now` must have been read. */
  sweep(now: number): void {
    const { runtime } = this.task;
    const timeoutMs = runtime.settings.messageTimeoutMs;
    if (runtime.isPaused) this.touchThoseAwaitingTicks();
    this.stalledMs += Math.max(0, now - this.nextSweepAt - timeoutMs / 4);
    this.nextSweepAt = now + timeoutMs / SWEEPS_PER_TIMEOUT;
    for (const slot of this.table.sweep(now - this.stalledMs, timeoutMs, this.graceMs)) {
      this.failed(slot, timeoutFault(runtime, this.table.keeperOf(slot)));
    }
  }

  /** No bolt ticks while a rebalance drains. */
  private touchThoseAwaitingTicks(): void {
    const { table } = this;
    for (const slot of table.openSlots()) if (table.isGraced(slot) && table.keeperOf(slot) !== 0) table.touch(slot);
  }

  private ticks(taskId: number): boolean {
    const { graph, plan } = this.task.runtime;
    const node = graph.components[plan.tasks[taskId - 1].component];
    return node.kind === 'bolt' && node.tickMs !== null;
  }

  private time(slot: number): void {
    this.table.time(slot);
    this.sampler.begin(slot, this.task.runtime.clock.now());
  }

  /** Returns its ticket. */
  private close(slot: number, isComplete: boolean): unknown {
    const { table, limit, tickets } = this;
    const ticket = tickets[slot];
    tickets[slot] = undefined;
    if (table.isMarked(slot)) this.closeMarked(slot, isComplete);
    else limit.stopFlowing(table.roundOf(slot));
    limit.remove(table.bytesOf(slot));
    table.close(slot);
    return ticket;
  }

  private closeMarked(slot: number, isComplete: boolean): void {
    const { table, task } = this;
    this.sampler.end(slot, isComplete ? task.runtime.clock.now() : null);
    if (table.keeperOf(slot) === 0) this.limit.stopFlowing(table.roundOf(slot));
    else this.tracker.expire(this.owner, table.generationOf(slot));
  }
}

function reachOf(spout: SpoutNode, { plan, settings }: Run): Reach {
  const tasks = [...spout.downstream].flatMap((bolt) => plan.components[bolt.index].tasks);
  const batches = [...spout.downstream].map(({ declaresBatch, batch, index }) =>
    declaresBatch ? batch.maxSize * plan.components[index].tasks.length : 0,
  );
  return {
    threads: Math.max(1, new Set(tasks.map((task) => task.executor)).size),
    isNear: settings.peers === null,
    batched: batches.reduce((sum, size) => sum + size, 0),
  };
}
