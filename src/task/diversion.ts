import { type PackedShare, packShare, type Share, UNTRACKED, unpackShare } from '../ack/share.js';
import type { Crate, openCrate } from '../codec/crate.js';
import { heirOf, type Position, positionOf } from '../topology/plan.js';
import { Gate } from './gate.js';
import type { Route } from './route.js';
import type { Task } from './task.js';

interface Diverted {
  readonly route: Route;
  readonly share: Share;
  readonly tuple: unknown;
  readonly to: Position | null;
}

/** Its tuple is in a crate. */
export interface PackedEmit {
  readonly stream: string;
  readonly share: PackedShare;
  readonly to: Position | null;
}

/**
 * What a task emits while a rebalance has its routes taken up. Timers and sockets cannot be paused, and `emit` never
 * blocks, so such tuples wait here, each with a reference to its share.
 */
export class Diversion {
  private emits: Diverted[] = [];

  constructor(private readonly task: Task) {}

  get isEmpty(): boolean {
    return this.emits.length === 0;
  }

  begin(): void {
    this.task.gate |= Gate.diverted;
  }

  add(route: Route, share: Share, tuple: object, to: unknown): void {
    share.references++;
    this.emits.push({ route, share, tuple: route.snapshot(tuple), to: positionOf(this.task.run.plan, to) });
  }

  /** Sends what has waited, by the routes that there are now. */
  end(): void {
    const { task } = this;
    const { tracker, plan } = task.runtime;
    task.gate &= ~Gate.diverted;
    task.forgetOverflow();
    for (const { route, share, tuple, to } of this.emits.splice(0)) {
      try {
        task.asRunning(() => route.emit(task, share, tuple, to === null ? undefined : heirOf(plan, to).id));
      } catch (cause) {
        const fault = task.faultIn('an emit that a rebalance had put off', cause);
        if (share === UNTRACKED) task.reportUnhandled(fault, 1, fault.message);
        else tracker.fail(share, fault);
      }
      tracker.release(share);
    }
  }

  pack(crate: Crate): PackedEmit[] {
    return this.emits.splice(0).map(({ route, share, tuple, to }) => {
      crate.add(route.stream.schema, tuple);
      return { stream: route.stream.name, share: packShare(share, this.task.runtime.tracker.edgeIds), to };
    });
  }

  /** They were emitted by an earlier task, and go ahead of this one's own. */
  unpack(emits: readonly PackedEmit[], takeTuple: ReturnType<typeof openCrate>): void {
    const earlier = emits.map(({ stream, share, to }) => {
      const route = this.task.routeNamed(stream);
      return { route, share: unpackShare(share), tuple: takeTuple(route.stream.schema), to };
    });
    this.emits = [...earlier, ...this.emits];
  }
}
