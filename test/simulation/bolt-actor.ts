import { Actor } from './actor.js';
import { CallWatch, type Input } from './call-watch.js';

const MOST_HOPS = 5;
/** Keeps a graph that multiplies its tuples small. */
const MOST_EMISSIONS = 600;

export class BoltActor extends Actor {
  readonly watch = new CallWatch(this, this.ledger);
  private held: Input[] = [];
  spec;

  /** What `open` returns. */
  open(spec) {
    const { batch, tickMs, concurrency } = spec.definition;
    const gathered = batch?.maxSize ?? (concurrency > 1 ? 64 : 0);
    this.spec = spec;
    this.gathersBytes = gathered * Math.max(...this.scenario.padBytes);
    return {
      execute: batch ? undefined : (tuple, out) => this.execute([tuple], () => out),
      executeBatch: batch && ((tuples, outOf) => this.execute(tuples, outOf)),
      tick: tickMs && ((out, dueMs) => this.call(this.watch.tick(dueMs), () => this.tick(out))),
      finish: spec.finishes ? (out) => this.call(this.watch.finish(), () => this.finish(out)) : undefined,
      close: () => this.close(),
    };
  }

  override audit(): void {
    super.audit();
    this.check(!this.spec.finishes || this.watch.phase === 'finished', 'never finished');
  }

  private execute(received, outOf) {
    const tuples = this.spec.tagsInputs ? received.map(({ tuple }) => tuple) : received;
    const inputs = tuples.map((tuple, index) => this.watch.receive(tuple, outOf(index)));
    return this.call(this.watch.execute(inputs), () => {
      const fails = this.dice.chance(this.scenario.failRate);
      for (const input of inputs) {
        if (!fails && this.holds()) this.hold(input);
        else this.complete([input], input.out, fails);
      }
      if (fails) throw new Error('A planned failure');
    });
  }

  /** Does `work` at once or after a pause, and then tells the watch that the call is over. */
  private call(end: () => void, work: () => void) {
    const run = () => {
      this.thread.occupy(this.spec.busyMs * this.dice.random());
      try {
        work();
      } finally {
        end();
      }
    };
    return this.dice.chance(this.spec.asyncRate) ? this.pause().then(run) : run();
  }

  private holds(): boolean {
    return this.spec.holdsUntil !== null && this.watch.phase === 'running' && this.dice.chance(0.8);
  }

  private hold(input: Input): void {
    input.out.hold();
    if (this.dice.chance(this.spec.forgetRate)) return;
    if (this.dice.chance(0.1)) input.out.touch();
    this.held.push(input);
    if (this.spec.holdsUntil === 'timer') this.thread.after(this.dice.duration(1, 60), () => this.release(null));
  }

  private tick(out): void {
    if (this.spec.holdsUntil === 'tick') this.release(out);
  }

  private finish(out): void {
    if (this.spec.holdsUntil !== 'timer') this.release(out);
    this.emit(out, MOST_HOPS - 1, [], null, () => null);
  }

  /** Settles all that it holds. `tickOut` is null outside `tick` and `finish`. */
  private release(tickOut): void {
    if (this.closes > 0) return;
    while (this.held.length > 0) {
      const inputs = this.held.splice(0, this.spec.joins ? this.dice.between(1, 4) : 1);
      const fails = this.dice.chance(this.scenario.failRate);
      if (inputs.length > 1) this.ledger.note('join');
      if (inputs.some(({ out }) => out.expired)) this.ledger.note('expiry');
      this.complete(inputs, tickOut ?? inputs[0].out, fails);
      for (const { out } of inputs) fails ? out.fail('A planned failure') : out.ack();
    }
  }

  /** Emits what the inputs lead to, and notes that they are about to be settled. */
  private complete(inputs: Input[], out, fails: boolean): void {
    const hops = 1 + Math.max(...inputs.map(({ tuple }) => tuple.hops));
    const trees = [...new Set(inputs.flatMap((input) => input.trees))];
    const others = inputs.map((input) => input.out).filter((anchor) => anchor !== out);
    const mayEmit = hops <= MOST_HOPS && this.ledger.emissions.length < MOST_EMISSIONS && this.dice.chance(0.9);
    for (let left = mayEmit ? this.dice.between(1, this.spec.mostEmits) : 0; left > 0; left--) {
      if (this.dice.chance(this.spec.unanchoredRate)) this.emit(out, hops, [], null, () => null);
      else this.emit(out, hops, trees, null, () => (others.length > 0 ? others : undefined));
    }
    for (const input of inputs) this.ledger.settle(input.trees, fails);
  }
}
