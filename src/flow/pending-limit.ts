/** What 'auto' lets one spout task's pending trees weigh. */
export const AUTO_PENDING_BYTES = 256 * 1024 * 1024;
/** About what the engine keeps for one pending tree, beside its tuple. */
export const TREE_OVERHEAD_BYTES = 200;
const LONGEST_QUEUEING_MS = 2000;
const FASTEST_GROWTH = 8;
/** On one machine, more flowing trees than this for each thread add to latency and cache misses, and nothing to the rate. */
const MOST_PER_NEAR_THREAD = 2048;
/** Infinity would make every comparison one of floats. */
const NO_LIMIT = 2 ** 30;

/** Where a spout's tuples can go. */
export interface Reach {
  readonly threads: number;
  /** All are on this machine, so the round trip is short. */
  readonly isNear: boolean;
  /** What one batch for each task that takes them comes to. */
  readonly batched: number;
}

/**
 * `maxSpoutPending` for one spout task. A number limits its pending trees. 'auto' limits their weight, and controls
 * how many of them are *flowing*: queued or on their way, as opposed to parked in a bolt that holds or awaits them.
 *
 * It works in rounds. A round lasts until all that flowed at its start has left, so it measures the slowest path,
 * however many trees take a quick one. That tells how many would fit the target. A round past the target lowers the
 * limit to that number, and a shorter one raises it towards that number if the spout was held back.
 */
export class PendingLimit {
  pending = 0;
  flowLimit: number;
  private bytes = 0;
  private bytesWithRoom = 0;
  private flowing = 0;
  private round = 0;
  private roundStart = 0;
  private cohort = 0;
  private stragglers = 0;
  private heldBack = false;
  private floor = 1;
  private ceiling = NO_LIMIT;
  private readonly maxPending: number;
  private readonly maxBytes: number;
  private readonly targetMs: number;

  constructor(
    private readonly setting: number | 'auto',
    reach: Reach,
    timeoutMs: number,
  ) {
    this.maxPending = setting === 'auto' ? NO_LIMIT : setting;
    this.maxBytes = setting === 'auto' ? AUTO_PENDING_BYTES : Infinity;
    this.flowLimit = setting === 'auto' ? 0 : NO_LIMIT;
    this.targetMs = Math.min(timeoutMs / 4, LONGEST_QUEUEING_MS);
    this.setReach(reach);
  }

  /** How many trees may be pending, or under 'auto' flowing. */
  get allowed(): number {
    return Math.min(this.flowLimit, this.maxPending);
  }

  /** For a new tuple. */
  get hasRoom(): boolean {
    return this.flowing < this.flowLimit && this.pending < this.maxPending && this.bytes < this.maxBytes;
  }

  /** For a replay, which is pending already. */
  get hasRoomToFlow(): boolean {
    return this.flowing < this.flowLimit;
  }

  /** A round is over, or could start. */
  get wantsReview(): boolean {
    return this.stragglers === 0 && this.cohort + this.flowing > 0;
  }

  /** It takes a tree for each thread to give them all something to do. */
  setReach({ threads, isNear, batched }: Reach): void {
    if (this.setting !== 'auto') return;
    this.floor = threads;
    this.ceiling = isNear ? Math.min(NO_LIMIT, threads * MOST_PER_NEAR_THREAD + 2 * batched) : NO_LIMIT;
    this.flowLimit = Math.max(this.floor, Math.min(this.ceiling, this.flowLimit));
  }

  /** Before each emit: the weight that the pending trees have gained since there was last room. */
  measureExcess(): number {
    if (this.hasRoom || this.bytes < this.bytesWithRoom) this.bytesWithRoom = this.bytes;
    return this.bytes - this.bytesWithRoom;
  }

  add(bytes: number): void {
    this.pending++;
    this.bytes += bytes + TREE_OVERHEAD_BYTES;
  }

  /** For a tree that was added before its tuple's size was known. */
  weigh(bytes: number): void {
    this.bytes += bytes;
  }

  remove(bytes: number): void {
    this.pending--;
    this.bytes -= bytes + TREE_OVERHEAD_BYTES;
  }

  /** Returns the round, for `stopFlowing`. */
  startFlowing(): number {
    if (++this.flowing >= this.flowLimit) this.heldBack = true;
    return this.round;
  }

  stopFlowing(round: number): void {
    this.flowing--;
    if (round !== this.round) this.stragglers--;
  }

  /** Call it before and after the spout emits. */
  review(now: number): void {
    if (!this.wantsReview) return;
    if (this.cohort > 0 && this.setting === 'auto') this.judge(now - this.roundStart);
    this.round = (this.round + 1) | 0;
    this.roundStart = now;
    this.cohort = this.stragglers = this.flowing;
  }

  private judge(roundMs: number): void {
    const { flowLimit, targetMs } = this;
    const fitting = Math.min(this.ceiling, Math.floor((this.cohort * targetMs) / roundMs)) | 0;
    if (roundMs > targetMs) this.flowLimit = Math.max(this.floor, Math.min(flowLimit, fitting));
    else if (this.heldBack) this.flowLimit = Math.max(flowLimit, Math.min(flowLimit * FASTEST_GROWTH, fitting)) | 0;
    this.heldBack = !this.hasRoomToFlow;
  }
}
