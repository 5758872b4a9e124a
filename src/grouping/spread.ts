import { Leisure } from './leisure.js';

export interface NearTask {
  /** Tuples that would be ahead of one sent now. 0 if it would run at once. */
  readonly backlog: number;
  /** For how long in all its thread has had nothing to do. */
  idleMs(now: number): number;
}

/** A task on another thread of the worker, where a near one is on the sender's own. */
export interface FarTask extends NearTask {
  /** Asks it to report each batch that it has consumed, so that `backlog` is current. */
  watch(on: boolean): void;
}

export interface SpreadHost {
  now(): number;
  /** Sends what is staged, and reads what the other threads have reported. */
  exchange(): void;
}

const REVIEW_MS = 0.25;
const MOST_BETWEEN_REVIEWS = 128;
/** A call must cost this much, and a nanosecond more per byte, to be worth moving to another thread. */
const WORTH_MOVING_MS = 0.001;
/** Below this it is moved only off a thread that has no time to spare, since waking another costs as much. */
const WORTH_WAKING_MS = 0.005;
const SPARE_SHARE = 0.05;
/** The edge must have cost this thread so much time, and a fifth of its recent time, before any is moved. */
const PATIENCE_MS = 10;
const PATIENCE_SHARE = 0.2;
/** A thread is asked to help if it has been idle for this share of so long. */
const IDLE_SHARE = 0.25;
const WATCH_MS = 10;
/** Enough, if its lease has only just ended. */
const WATCH_AGAIN_MS = 1;
/** A thread that we keep busy never looks idle. So it keeps getting work for this long, and must then go idle again. */
const LEASE_MS = 200;
const LEASE_CALLS = 100;
/** The work to keep waiting on another thread, so that it does not run dry while this one is in a call. */
const LEAD_MS = 3;
const LEAD_CALLS = 3;

/**
 * Local-or-shuffle for a sender with tasks both on its thread and on others. Tuples stay on the thread, unless another
 * has time to spare while the calls here are costly or have to queue.
 */
export class Spread<Near extends NearTask, Far extends FarTask> {
  /** The call now being made is timed, and the sender must report its end to `timed`. */
  isTiming = false;
  private untilReview = 1;
  private reviewedAt = 0;
  private betweenReviews = 1;
  private callMs = 0;
  private callStart = 0;
  /** Time spent in calls, less PATIENCE_SHARE of all time. */
  private pressureMs = 0;
  private isCostly = false;
  private lead = LEAD_CALLS;
  private lastNear = 0;
  private helpers: Far[] = [];
  private readonly leaseEnds: number[];
  private readonly leisures: Leisure[];
  private readonly ownLeisure: Leisure;

  constructor(
    private readonly near: readonly Near[],
    private readonly far: readonly Far[],
    private readonly host: SpreadHost,
  ) {
    this.leaseEnds = far.map(() => -Infinity);
    this.leisures = far.map((task) => new Leisure(task));
    this.ownLeisure = new Leisure(near[0]);
  }

  next(size: number): Near | Far {
    if (--this.untilReview <= 0) return this.review(size);
    return this.helpers.length === 0 ? this.nextNear() : this.nextOfAll();
  }

  timed(): void {
    this.isTiming = false;
    const sampleMs = this.host.now() - this.callStart;
    // A pause for garbage collection must not make a cheap bolt look costly, so the estimate rises by steps.
    this.callMs =
      sampleMs < this.callMs ? (this.callMs + sampleMs) / 2 : Math.min(sampleMs, this.callMs * 4 + WORTH_MOVING_MS / 4);
    if (sampleMs >= PATIENCE_MS) this.callMs = sampleMs;
  }

  private nextNear(): Near {
    if (++this.lastNear >= this.near.length) this.lastNear = 0;
    return this.near[this.lastNear];
  }

  private nextOfAll(): Near | Far {
    let helper = this.helpers[0];
    for (const other of this.helpers) if (other.backlog < helper.backlog) helper = other;
    if (this.isCostly && helper.backlog < this.lead) return helper;
    const near = this.nextNear();
    return helper.backlog < near.backlog ? helper : near;
  }

  private review(size: number): Near | Far {
    const now = this.host.now();
    const elapsedMs = now - this.reviewedAt;
    const spentMs = Math.min(elapsedMs, this.callMs * this.betweenReviews);
    this.pressureMs = Math.max(0, Math.min(2 * PATIENCE_MS, this.pressureMs + spentMs - elapsedMs * PATIENCE_SHARE));
    const hasTime = this.ownLeisure.shareOver(WATCH_MS, now) > SPARE_SHARE;
    this.isCostly =
      this.pressureMs >= PATIENCE_MS && this.callMs >= (hasTime ? WORTH_WAKING_MS : WORTH_MOVING_MS) + size * 1e-6;
    this.lead = Math.max(LEAD_CALLS, LEAD_MS / this.callMs);
    this.reviewedAt = now;
    this.betweenReviews = this.untilReview = Math.max(
      1,
      Math.min(MOST_BETWEEN_REVIEWS, this.betweenReviews * 2, Math.floor(REVIEW_MS / this.callMs)),
    );
    this.renewLeases(now);
    if (this.helpers.length > 0) this.host.exchange();
    const chosen = this.helpers.length === 0 ? this.nextNear() : this.nextOfAll();
    this.isTiming = chosen === this.near[this.lastNear] && chosen.backlog === 0;
    this.callStart = this.host.now();
    return chosen;
  }

  private renewLeases(now: number): void {
    const wanted = this.isCostly || this.near.some((task) => task.backlog > 0);
    if (!wanted && this.helpers.length === 0) return;
    this.helpers = this.far.filter((task, index) => {
      const leaseMs = Math.max(LEASE_MS, LEASE_CALLS * this.callMs);
      const isRecent = now - this.leaseEnds[index] < leaseMs / 10;
      const idleShare = this.leisures[index].shareOver(isRecent ? WATCH_AGAIN_MS : WATCH_MS, now);
      if (wanted && idleShare >= IDLE_SHARE) this.leaseEnds[index] = now + leaseMs;
      task.watch(this.leaseEnds[index] > now);
      return this.leaseEnds[index] > now;
    });
  }
}
