import { Actor } from './actor.js';

const MOST_EMITS_ON_FAIL = 10;

export class SpoutActor extends Actor {
  hasHandedOver = false;
  private emitted = this.context.restored?.emitted ?? 0;
  private pending = 0;
  private emitsOnFail = 0;
  private isActive = false;
  private isPulling = false;

  /** What `open` returns. */
  open(spec, out) {
    if (this.context.restored?.from !== undefined) this.takeOver(this.ledger.actors[this.context.restored.from]);
    if (spec.style === 'pushed') void this.push(spec, out);
    return {
      nextTuple: { pulled: () => this.pull(spec, out), awaited: () => this.pullLater(spec, out) }[spec.style],
      ack: (uid) => this.conclude(uid, 'ack'),
      fail: (uid, { kind, message }) => {
        if (spec.emitsOnFail && this.emitsOnFail++ < MOST_EMITS_ON_FAIL) this.emitTracked(out);
        // The next task emits them again, from the checkpoint that this one began with.
        if (message.includes('called off')) this.ledger.mayHaveLost = true;
        return this.conclude(uid, message.includes('the run ended') ? 'abandoned' : kind);
      },
      activate: () => this.switchTo(true),
      deactivate: () => this.switchTo(false),
      handOver: spec.handsOver ? () => ({ emitted: this.emitted, from: this.ledger.actors.indexOf(this) }) : undefined,
      close: () => {
        this.hasHandedOver = out.task.hasLeft;
        this.close();
      },
    };
  }

  private takeOver(former: Actor): void {
    for (const { root } of this.ledger.emissions) {
      if (root?.spout !== former || root.outcome !== null || !root.hasReturned) continue;
      root.spout = this;
      this.pending++;
      this.ledger.note('moved tree');
    }
  }

  private pull(spec, out): void {
    this.checkPull(spec, out);
    if (!this.dice.chance(spec.pauseRate)) this.emitNext(spec, out);
  }

  private async pullLater(spec, out): Promise<void> {
    this.checkPull(spec, out);
    this.isPulling = true;
    await (this.dice.chance(spec.pauseRate) ? this.pause() : null);
    this.isPulling = false;
    this.emitNext(spec, out);
  }

  private async push(spec, out): Promise<void> {
    const { signal } = this.context;
    do {
      if (this.dice.chance(spec.pauseRate)) await this.pause();
      while (out.full && !signal.aborted) await out.ready();
    } while (!signal.aborted && this.emitNext(spec, out));
  }

  private checkPull({ definition: { maxSpoutPending } }, out): void {
    this.check(this.isActive && this.closes === 0, 'was asked for a tuple while it was not active');
    this.check(!this.isPulling, 'was asked for a tuple while its nextTuple was pending');
    this.ledger.checkBacklog(this, () => false);
    // Outcomes that wait to be delivered are pending here, and not for the engine.
    const { acks, faults } = out.task.trees;
    const pending = this.pending - acks.length - faults.length;
    this.check(!(pending >= maxSpoutPending), `was asked for a tuple with ${pending} pending`);
  }

  /** False if it has no more. */
  private emitNext(spec, out): boolean {
    if (this.emitted >= spec.tuples) {
      if (spec.style === 'pushed' || !this.ledger.keepsInputOpen) out.end();
      return false;
    }
    if (this.context.signal.aborted) return false;
    const { positions, mayHaveLost } = this.ledger;
    const position = `${this.id} ${++this.emitted}`;
    const isNext = !positions.has(position) && (this.emitted === 1 || positions.has(`${this.id} ${this.emitted - 1}`));
    this.check(isNext || mayHaveLost, `emitted its tuple ${this.emitted} out of turn`);
    positions.add(position);
    this.context.checkpoint({ emitted: this.emitted });
    const isTracked = this.dice.chance(spec.trackedRate);
    return !(isTracked ? this.emitTracked(out) : this.emit(out, 0, [], null, () => null));
  }

  private emitTracked(out) {
    const tree = { open: 0, hasFailed: false };
    const trees = new Map([[null, tree]]);
    const root = { spout: this, atMs: this.thread.now(), trees, hasReturned: false, isBuried: false, outcome: null };
    const error = this.emit(out, 0, [tree], root, (uid) => uid);
    root.hasReturned = !error;
    if (!error) this.pending++;
    return error;
  }

  private conclude(uid: number, outcome: string) {
    this.pending--;
    this.ledger.conclude(uid, outcome);
    return this.dice.chance(0.05) ? this.pause() : undefined;
  }

  private switchTo(isActive: boolean) {
    this.check(isActive !== this.isActive, 'was activated or deactivated twice');
    this.isActive = isActive;
    return this.dice.chance(0.2) ? this.pause() : undefined;
  }
}
