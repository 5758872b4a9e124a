import { InputState } from '../../src/task/bolt-out.js';
import { Actor } from './actor.js';
import { CallWatch, type Input } from './call-watch.js';
import { isRemoved } from './rebalances.js';

const MOST_HOPS = 5;
/** Keeps a graph that multiplies its tuples small. */
const MOST_EMISSIONS = 600;

export class BoltActor extends Actor {
  readonly watch = new CallWatch(this, this.ledger);
  private held: Input[] = [];
  private readonly forgotten: Input[] = [];
  private state: Map<number, { count: number; held: { out; number: number }[] }> | null = null;
  spec;

  /** What `open` returns. */
  open(spec) {
    const { batch, tickMs, concurrency } = spec.definition;
    const gathered = batch?.maxSize ?? (concurrency > 1 ? 64 : 0);
    this.spec = spec;
    if (spec.usesState) this.state = this.context.state();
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
    const mustFinish = this.spec.finishes && this.isInPlan;
    this.check(mustFinish === (this.watch.phase === 'finished'), `ended in the phase ${this.watch.phase}`);
  }

  protected override close(): void {
    super.close();
    const { ledger } = this;
    for (const { out, trees, givenKey, isBroadcast } of [...this.held, ...this.forgotten]) {
      if ((out.state & InputState.given) === 0) continue;
      if (isBroadcast && isRemoved(ledger, this.id)) ledger.settle(trees, false);
      else ledger.given.set(givenKey, [...(ledger.given.get(givenKey) ?? []), trees]);
    }
  }

  /** Its key's entry must have counted all before it, whichever tasks had them. */
  private count({ key }: Input): void {
    const { state, ledger } = this;
    const entry = state?.get(key) ?? { count: 0, held: [] };
    const name = `${this.node.id} ${key}`;
    this.check(entry.count === (ledger.counts.get(name) ?? 0), `has the count ${entry.count} for the key ${key}`);
    ledger.counts.set(name, ++entry.count);
    state?.set(key, entry);
  }

  private execute(received, outOf) {
    const tuples = this.spec.tagsInputs ? received.map(({ tuple }) => tuple) : received;
    const inputs = tuples.map((tuple, index) => this.watch.receive(tuple, outOf(index)));
    return this.call(this.watch.execute(inputs), () => {
      const fails = this.dice.chance(this.scenario.failRate);
      for (const input of inputs) {
        if (this.state) this.count(input);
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
    if (this.dice.chance(this.spec.forgetRate)) return void this.forgotten.push(input);
    if (this.dice.chance(0.1)) input.out.touch();
    const isInState = this.spec.holdsInState && this.spec.holdsUntil !== 'timer';
    if (isInState) this.state?.get(input.key).held.push({ out: input.out, number: this.ledger.inputs.push(input) - 1 });
    else this.held.push(input);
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
    for (const { out, number } of [...(this.state?.values() ?? [])].flatMap(({ held }) => held.splice(0))) {
      if (out !== this.ledger.inputs[number].out) this.ledger.note('moved input');
      this.held.push({ ...this.ledger.inputs[number], out });
    }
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
