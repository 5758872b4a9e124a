// A slot is ten 32-bit words.
/** 0 while the slot is free. It changes with every tree, so that a late ack settles nothing. */
const GENERATION = 0;
/** With HIGH: the XOR of the edge ids seen so far. In a free slot, the next free one. */
const LOW = 1;
const HIGH = 2;
/** How many inputs of the tree are parked in bolts. */
const PARKS = 3;
/** The last task to park one: its id if it holds the input, and the negative if it awaits a promise. */
const KEEPER = 4;
/** 1 once a bolt that ticks has held it. */
const GRACED = 5;
/** Two words for the table's user. */
const ROUND = 6;
const BYTES = 7;
/** A float of two words: when a sweep first saw the tree, or NaN. */
const SEEN_AT = 8;
const WORDS = 10;

const FIRST_SLOTS = 64;

/** The open trees of one spout task. A tree is complete when the XOR of its edge ids is back at zero. */
export class TreeTable {
  size = 0;
  private words = new Int32Array(0);
  private floats = new Float64Array(0);
  private firstFree = -1;
  private generation: number;

  /** `random` starts the generations, so that a task does not take acks meant for the one that it replaced. */
  constructor(random: () => number) {
    this.generation = (random() * 2 ** 32) | 0;
  }

  open(): number {
    if (this.firstFree < 0) this.grow();
    const slot = this.firstFree;
    const { words } = this;
    const at = slot * WORDS;
    this.firstFree = words[at + LOW];
    words[at + GENERATION] = this.generation = (this.generation + 1) | 0 || 1;
    words[at + LOW] = words[at + HIGH] = words[at + PARKS] = words[at + KEEPER] = words[at + GRACED] = 0;
    this.floats[(at + SEEN_AT) >> 1] = Number.NaN;
    this.size++;
    return slot;
  }

  close(slot: number): void {
    this.words[slot * WORDS + GENERATION] = 0;
    this.words[slot * WORDS + LOW] = this.firstFree;
    this.firstFree = slot;
    this.size--;
  }

  generationOf(slot: number): number {
    return this.words[slot * WORDS + GENERATION];
  }

  /** A slot beyond the table, as an earlier task's may be, is not open. */
  isOpen(slot: number, generation: number): boolean {
    return slot * WORDS < this.words.length && this.words[slot * WORDS + GENERATION] === generation;
  }

  /** True if that completes the tree. */
  fold(slot: number, low: number, high: number): boolean {
    const { words } = this;
    const at = slot * WORDS;
    words[at + LOW] ^= low;
    words[at + HIGH] ^= high;
    return (words[at + LOW] | words[at + HIGH]) === 0;
  }

  /** True if no other input of the tree was parked. */
  park(slot: number, keeper: number): boolean {
    this.words[slot * WORDS + KEEPER] = keeper;
    return this.words[slot * WORDS + PARKS]++ === 0;
  }

  /** True if that was the last. */
  resume(slot: number): boolean {
    return --this.words[slot * WORDS + PARKS] === 0;
  }

  /** 0 unless the tree is parked. */
  keeperOf(slot: number): number {
    return this.words[slot * WORDS + PARKS] > 0 ? this.words[slot * WORDS + KEEPER] : 0;
  }

  roundOf(slot: number): number {
    return this.words[slot * WORDS + ROUND];
  }

  setRound(slot: number, round: number): void {
    this.words[slot * WORDS + ROUND] = round;
  }

  bytesOf(slot: number): number {
    return this.words[slot * WORDS + BYTES];
  }

  setBytes(slot: number, bytes: number): void {
    this.words[slot * WORDS + BYTES] = bytes;
  }

  grace(slot: number): void {
    this.words[slot * WORDS + GRACED] = 1;
  }

  touch(slot: number): void {
    this.floats[(slot * WORDS + SEEN_AT) >> 1] = Number.NaN;
  }

  /**
   * Returns the trees that have timed out. A tree's time runs from the first sweep that sees it, so opening one reads
   * no clock, none times out early, and none is later than two sweeps.
   */
  sweep(now: number, timeoutMs: number, graceMs: number): number[] {
    return this.openSlots().filter((slot) => {
      const seenAt = (slot * WORDS + SEEN_AT) >> 1;
      if (Number.isNaN(this.floats[seenAt])) this.floats[seenAt] = now;
      return now - this.floats[seenAt] >= timeoutMs + this.words[slot * WORDS + GRACED] * graceMs;
    });
  }

  openSlots(): number[] {
    const slots: number[] = [];
    for (let slot = 0; slots.length < this.size; slot++) if (this.generationOf(slot) !== 0) slots.push(slot);
    return slots;
  }

  private grow(): void {
    const slots = this.words.length / WORDS;
    const grown = Math.max(FIRST_SLOTS, slots * 2);
    const words = new Int32Array(grown * WORDS);
    words.set(this.words);
    for (let slot = slots; slot < grown; slot++) words[slot * WORDS + LOW] = slot + 1 < grown ? slot + 1 : -1;
    this.words = words;
    this.floats = new Float64Array(words.buffer);
    this.firstFree = slots;
  }
}
