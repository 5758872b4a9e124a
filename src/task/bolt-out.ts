import { type Share, UNTRACKED } from '../ack/share.js';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import type { Anchor } from '../topology/components.js';
import type { BoltTask } from './bolt-task.js';
import { Out } from './out.js';
import type { Origin, Route } from './route.js';

/** What has become of an input, as bits. One that is simply acked by a synchronous return never has any. */
export enum InputState {
  /** It outlives its call: it is in its task's `OpenInputs`, and has a reference to its share. */
  kept = 1,
  held = 2,
  /** Its tree's owner has been told that it is parked. */
  parked = 4,
  expired = 8,
  failed = 16,
  /** A rebalance has passed it to another task. Whatever is still done with it here has no effect. */
  given = 32,
}

/**
 * One input, and the `out` of the call that handles it. `hold` returns this same object.
 * Each bolt has a generated subclass, with the constructor and an `emit` that goes straight to its default stream.
 */
export abstract class BoltOut extends Out {
  declare readonly task: BoltTask;
  /** Null once the input is settled. */
  declare share: Share | null;
  declare readonly origin: Origin;
  declare readonly tuple: unknown;
  declare state: number;
  /** Its place in `OpenInputs`. */
  declare index: number;
  /** Something has been emitted from it or anchored to it, so to execute it again would repeat that. */
  declare hasEmitted: boolean;

  get source(): Anchor['source'] {
    return this.origin.source;
  }

  get expired(): boolean {
    return (
      (this.state & InputState.expired) !== 0 ||
      (this.share !== null && this.task.runtime.tracker.hasExpired(this.share))
    );
  }

  hold(): this {
    shareOf(this, this.task, 'hold');
    this.task.inputs.hold(this);
    return this;
  }

  ack(): void {
    this.assertHeld('ack');
    if (isGiven(this)) this.task.dropLate();
    this.task.inputs.ack(this);
  }

  fail(reason: unknown = 'fail() was called with no reason'): void {
    this.assertHeld('fail');
    if (this.share !== null) this.task.inputs.fail(this, reason);
  }

  touch(): void {
    this.task.inputs.touch(this);
  }

  send(route: Route, tuple: unknown, anchors: unknown, to: unknown): readonly number[] {
    if (isGiven(this)) return this.task.dropLate();
    this.hasEmitted = true;
    const share = shareOf(this, this.task, 'emit from');
    if (anchors === undefined) return route.emit(this.task, share, tuple, to);
    return emitAnchored(this.task, route, tuple, anchors, share, to);
  }

  private assertHeld(method: string): void {
    if (this.state & InputState.held) return;
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `${this.task.label} called out.${method}(), but returning acks an input and throwing fails it. To settle it later, call out.hold() first`,
    );
  }
}

/** The `out` of `tick` and `finish`. */
export class TickOut extends Out {
  constructor(readonly task: BoltTask) {
    super();
  }

  send(route: Route, tuple: unknown, anchors: unknown, to: unknown): readonly number[] {
    return emitAnchored(this.task, route, tuple, anchors, UNTRACKED, to);
  }
}

function emitAnchored(
  task: BoltTask,
  route: Route,
  tuple: unknown,
  anchors: unknown,
  current: Share,
  to: unknown,
): readonly number[] {
  if (anchors !== null && !Array.isArray(anchors)) {
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `${task.label} must give emit a list of held inputs to anchor to, or null for none, not ${preview(anchors)}`,
    );
  }
  if (anchors?.some(isGiven) && task.aborter.signal.aborted) return task.dropLate();
  const { relays, tracker } = task.runtime;
  const share = relays.join(anchors === null ? [] : sharesOf(anchors, current, task), task.node);
  if (share === UNTRACKED) task.noteUntracked();
  try {
    return route.emit(task, share, tuple, to);
  } finally {
    tracker.release(share);
  }
}

function isGiven(input: unknown): boolean {
  return input instanceof BoltOut && (input.state & InputState.given) !== 0;
}

/** Made at its full length, since an array that grows takes room for many. */
function sharesOf(anchors: readonly unknown[], current: Share, task: BoltTask): Share[] {
  const shares = new Array<Share>(anchors.length + 1);
  shares[0] = current;
  for (let index = 0; index < anchors.length; index++) {
    const anchor = anchors[index];
    shares[index + 1] = isGiven(anchor) ? UNTRACKED : shareOf(anchor, task, 'anchor to');
    (anchor as BoltOut).hasEmitted = true;
  }
  return shares;
}

function shareOf(input: unknown, task: BoltTask, attempt: string): Share {
  if (!(input instanceof BoltOut)) {
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `${task.label} cannot ${attempt} ${preview(input)}. An anchor is what out.hold() returns`,
    );
  }
  if (input.share !== null) return input.share;
  throw new WaterspoutError(
    'INVALID_TUPLE',
    `${task.label} cannot ${attempt} an input that is settled already. Keep it open with out.hold(), or return a promise`,
  );
}
