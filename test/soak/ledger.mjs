// The account of one source's tuples. It has an entry for each from its first arrival until its ack, and no longer.

const MOST_OPEN = 100_000;
/** Nothing from further back can still be on its way. */
const MOST_EXPOSURES = 4;

export class Ledger {
  /** Every tuple before this one is acked, and was checked then. */
  ackedBelow = 0;
  /** Of those, how many no fault could have touched, and how many came more than once. */
  exact = 0;
  repeated = 0;
  /** By tuple, then by path, then by play: the weight that has arrived. */
  #open = new Map();
  #ackedEarly = new Set();
  /** The ranges of tuples that were on their way during a loss. */
  #exposures = [];

  /** Each tuple must bring `weight` along each of `paths`. With `namesPlays`, no two emits of it have the same play. */
  constructor({ name, paths, weight, namesPlays = false }) {
    Object.assign(this, { name, paths, weight, namesPlays });
  }

  /** A loss is about to happen. */
  expose() {
    this.#exposures = [...this.#exposures, { from: this.ackedBelow, to: Infinity }].slice(-MOST_EXPOSURES);
  }

  /** The run has recovered, and has emitted no tuple from `to` on. */
  shelter(to) {
    this.#exposures.at(-1).to = to;
  }

  isExposed(n) {
    return this.#exposures.some(({ from, to }) => n >= from && n < to);
  }

  arrive(path, { n, play, weight = this.weight }) {
    // A spout that died resumes from a checkpoint, which can be older than the acks that are known here.
    const mayRepeat = play === 0 ? this.isExposed(n) : n < this.#exposures.at(-1)?.to;
    this.#check(play === 0 || mayRepeat, n, 'was replayed, and nothing had been lost');
    if (this.#isAcked(n)) return this.#check(mayRepeat, n, `came through ${path} after its ack`);
    if (!this.#open.has(n)) this.#open.set(n, Object.fromEntries(this.paths.map((each) => [each, new Map()])));
    this.#check(this.#open.size <= MOST_OPEN, this.ackedBelow, `is not acked, though ${MOST_OPEN} others have come`);
    const plays = this.#open.get(n)[path];
    plays.set(play, (plays.get(play) ?? 0) + weight);
    const isOnce = plays.get(play) <= this.weight;
    this.#check(isOnce || (mayRepeat && !this.namesPlays), n, `came through ${path} twice`);
  }

  ack(n) {
    const entry = this.#open.get(n);
    let hasRepeated = false;
    for (const path of this.paths) {
      const weights = [...(entry?.[path].values() ?? [])];
      this.#check(Math.max(...weights) >= this.weight, n, `was acked, and had not come through ${path}`);
      hasRepeated ||= weights.length > 1 || weights[0] > this.weight;
    }
    if (hasRepeated) this.repeated++;
    if (!this.isExposed(n)) this.exact++;
    this.#open.delete(n);
    this.#ackedEarly.add(n);
    while (this.#ackedEarly.delete(this.ackedBelow)) this.ackedBelow++;
  }

  ackBelow(end) {
    while (this.ackedBelow < end) this.ack(this.ackedBelow);
  }

  /** After the stop. */
  audit(emitted) {
    this.#check(this.ackedBelow === emitted, this.ackedBelow, `was never acked, of ${emitted}`);
    this.#check(this.#open.size === 0, [...this.#open.keys()][0], 'came, and was never emitted');
  }

  #isAcked(n) {
    return n < this.ackedBelow || this.#ackedEarly.has(n);
  }

  #check(holds, n, violation) {
    if (!holds) throw new Error(`Tuple ${n} of ${this.name} ${violation}`);
  }
}
