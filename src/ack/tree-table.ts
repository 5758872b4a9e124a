// A slot is eight 32-bit words.
/** 0 while the slot is free. It changes with every tree, so that a late ack settles nothing. */
const GENERATION = 0;
/** With HIGH: the XOR of the edge ids seen so far. In a free slot, the next free one. */
const LOW = 1;
const HIGH = 2;
/** `Mark` bits, and above them how many inputs of the tree are parked in bolts. Most trees never have any. */
const MARKS = 3;
/** The last task to park one: its id if it holds the input, and the negative if it awaits a promise. */
const KEEPER = 4;
/** Two words for the table's user. */
const ROUND = 5;
const BYTES = 6;
const WORD_BITS = 3;

enum Mark {
  /** A sweep has seen it since it was last touched. */
  seen = 1,
  /** A bolt that ticks has held it. */
  graced = 2,
  /** Its latency is being taken. */
  timed = 4,
  onePark = 8,
}

const FIRST_SLOTS = 64;

export interface PackedTable {
  readonly words: Int32Array;
  readonly size: number;
  readonly firstFree: number;
  readonly generation: number;
}

/** The open trees of one spout task. A tree is complete when the XOR of its edge ids is back at zero. */
export class TreeTable {
  size = 0;
  private words: Int32Array = new Int32Array(0);
  /** By slot: when a sweep first saw the tree. */
  private seenAt = new Float64Array(0);
  private firstFree = -1;
  /** Of the tree that was opened last. */
  generation: number;

  /** `random` starts the generations, so that a task does not take acks meant for the one that it replaced. */
  constructor(random: () => number) {
    this.generation = (random() * 2 ** 32) | 0;
  }

  open(round = 0): number {
    if (this.firstFree < 0) this.grow();
    const { words, firstFree: slot } = this;
    const at = slot << WORD_BITS;
    this.firstFree = words[at + LOW];
    words[at + GENERATION] = this.generation = (this.generation + 1) | 0 || 1;
    words[at + LOW] = words[at + HIGH] = words[at + MARKS] = words[at + BYTES] = 0;
    words[at + ROUND] = round;
    this.size++;
    return slot;
  }

  close(slot: number): void {
    const { words } = this;
    words[(slot << WORD_BITS) + GENERATION] = 0;
    words[(slot << WORD_BITS) + LOW] = this.firstFree;
    this.firstFree = slot;
    this.size--;
  }

  generationOf(slot: number): number {
    return this.words[(slot << WORD_BITS) + GENERATION];
  }

  /** A slot beyond the table, as an earlier task's may be, is not open. */
  isOpen(slot: number, generation: number): boolean {
    return this.words[slot << WORD_BITS] === generation;
  }

  /** True if that completes the tree. */
  fold(slot: number, low: number, high: number): boolean {
    const { words } = this;
    const at = slot << WORD_BITS;
    const newLow = words[at + LOW] ^ low;
    const newHigh = words[at + HIGH] ^ high;
    words[at + LOW] = newLow;
    words[at + HIGH] = newHigh;
    return (newLow | newHigh) === 0;
  }

  /** False for a tree that is neither parked nor timed. */
  isMarked(slot: number): boolean {
    return this.words[(slot << WORD_BITS) + MARKS] >= Mark.timed;
  }

  /** True if no other input of the tree was parked. */
  park(slot: number, keeper: number): boolean {
    this.words[(slot << WORD_BITS) + KEEPER] = keeper;
    return this.addParks(slot, 1) === 1;
  }

  /** True if that was the last. */
  resume(slot: number): boolean {
    return this.addParks(slot, -1) === 0;
  }

  /** 0 unless the tree is parked. */
  keeperOf(slot: number): number {
    const at = slot << WORD_BITS;
    return this.words[at + MARKS] >= Mark.onePark ? this.words[at + KEEPER] : 0;
  }

  roundOf(slot: number): number {
    return this.words[(slot << WORD_BITS) + ROUND];
  }

  setRound(slot: number, round: number): void {
    this.words[(slot << WORD_BITS) + ROUND] = round;
  }

  bytesOf(slot: number): number {
    return this.words[(slot << WORD_BITS) + BYTES];
  }

  setBytes(slot: number, bytes: number): void {
    this.words[(slot << WORD_BITS) + BYTES] = bytes;
  }

  time(slot: number): void {
    this.words[(slot << WORD_BITS) + MARKS] |= Mark.timed;
  }

  grace(slot: number): void {
    this.words[(slot << WORD_BITS) + MARKS] |= Mark.graced;
  }

  isGraced(slot: number): boolean {
    return (this.words[(slot << WORD_BITS) + MARKS] & Mark.graced) !== 0;
  }

  touch(slot: number): void {
    this.words[(slot << WORD_BITS) + MARKS] &= ~Mark.seen;
  }

  /**
   * Returns the trees that have timed out. A tree's time runs from the first sweep that sees it, so opening one reads
   * no clock, none times out early, and none is later than two sweeps.
   */
  sweep(now: number, timeoutMs: number, graceMs: number): number[] {
    const { words, seenAt } = this;
    return this.openSlots().filter((slot) => {
      const at = (slot << WORD_BITS) + MARKS;
      if ((words[at] & Mark.seen) === 0) seenAt[slot] = now;
      words[at] |= Mark.seen;
      return now - seenAt[slot] >= timeoutMs + (words[at] & Mark.graced ? graceMs : 0);
    });
  }

  openSlots(): number[] {
    const slots: number[] = [];
    for (let slot = 0; slots.length < this.size; slot++) if (this.generationOf(slot) !== 0) slots.push(slot);
    return slots;
  }

  pack(): PackedTable {
    const { words, size, firstFree, generation } = this;
    return { words, size, firstFree, generation };
  }

  /** Takes over another table's trees, in the same slots. Their time starts again, since that table had another clock. */
  unpack(packed: PackedTable): void {
    this.words = packed.words.slice();
    this.seenAt = new Float64Array(this.words.length >> WORD_BITS);
    this.size = packed.size;
    this.firstFree = packed.firstFree;
    this.generation = packed.generation;
    for (const slot of this.openSlots()) this.touch(slot);
  }

  private addParks(slot: number, parks: number): number {
    const at = (slot << WORD_BITS) + MARKS;
    this.words[at] += parks * Mark.onePark;
    return Math.floor(this.words[at] / Mark.onePark);
  }

  private grow(): void {
    const slots = this.seenAt.length;
    const grown = Math.max(FIRST_SLOTS, slots * 2);
    const words = new Int32Array(grown << WORD_BITS);
    const seenAt = new Float64Array(grown);
    words.set(this.words);
    seenAt.set(this.seenAt);
    for (let slot = slots; slot < grown; slot++) words[(slot << WORD_BITS) + LOW] = slot + 1 < grown ? slot + 1 : -1;
    this.words = words;
    this.seenAt = seenAt;
    this.firstFree = slots;
  }
}
