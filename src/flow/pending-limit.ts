/** What 'auto' lets one spout task's pending trees weigh. */
export const AUTO_PENDING_BYTES = 256 * 1024 * 1024;
/** About what the engine keeps for one pending tree, beside its tuple. */
export const TREE_OVERHEAD_BYTES = 200;
const LONGEST_QUEUEING_MS = 2000;
const FASTEST_GROWTH = 8;

/**
 * `maxSpoutPending` for one spout task. A number limits its pending trees. 'auto' limits their weight, and controls
 * how many of them are *flowing*: queued or on their way, as opposed to parked in a bolt that holds or awaits them.
 *
 * It works in rounds. A round lasts until all that flowed at its start has left, so it measures the slowest path,
 * however many trees take a quick one. A round past the target scales the limit down to fit. A shorter one
 * raises it, if the spout was held back: by the square root of the room left, since a round shows a rise one round late.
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
  private readonly maxPending: number;
  private readonly maxBytes: number;
  private readonly targetMs: number;

  /** `floor` is how many trees it takes to give every thread downstream something to do. */
  constructor(
    setting: number | 'auto',
    private readonly floor: number,
    timeoutMs: number,
  ) {
    const auto = setting === 'auto';
    this.maxPending = auto ? Infinity : setting;
    this.maxBytes = auto ? AUTO_PENDING_BYTES : Infinity;
    this.flowLimit = auto ? floor : Infinity;
    this.targetMs = auto ? Math.min(timeoutMs / 4, LONGEST_QUEUEING_MS) : Infinity;
  }

  /** For a new tuple. */
  get hasRoom(): boolean {
    return this.hasRoomToFlow && this.pending < this.maxPending && this.bytes < this.maxBytes;
  }

  /** For a replay, which is pending already. */
  get hasRoomToFlow(): boolean {
    return this.flowing < this.flowLimit;
  }

  /** A round is over, or could start. */
  get wantsReview(): boolean {
    return this.stragglers === 0 && this.cohort + this.flowing > 0;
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
    if (this.cohort > 0) this.judge(now - this.roundStart);
    this.round = (this.round + 1) | 0;
    this.roundStart = now;
    this.cohort = this.stragglers = this.flowing;
  }

  private judge(roundMs: number): void {
    if (roundMs > this.targetMs) {
      const fitting = Math.floor((this.cohort * this.targetMs) / roundMs);
      this.flowLimit = Math.max(this.floor, Math.min(this.flowLimit, fitting));
    } else if (this.heldBack && roundMs * 4 <= this.targetMs) {
      this.flowLimit *= Math.min(FASTEST_GROWTH, Math.floor(Math.sqrt(this.targetMs / roundMs)));
    }
    this.heldBack = !this.hasRoomToFlow;
  }
}
