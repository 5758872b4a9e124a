const FIRST_CAPACITY = 16;
/** An emptied queue that a burst stretched past this gives the memory back. */
const KEPT_CAPACITY = 1 << 17;

const slots = <T>(capacity: number) => new Array<T | undefined>(capacity).fill(undefined);

/** First in, first out, in constant time. */
export class Queue<T> {
  length = 0;
  private items = slots<T>(FIRST_CAPACITY);
  private head = 0;

  push(item: T): void {
    if (this.length === this.items.length) this.grow();
    this.items[(this.head + this.length++) & (this.items.length - 1)] = item;
  }

  /** The queue must not be empty. */
  peek(): T {
    return this.items[this.head] as T;
  }

  /** The queue must not be empty. */
  shift(): T {
    const item = this.items[this.head] as T;
    this.items[this.head] = undefined;
    this.head = (this.head + 1) & (this.items.length - 1);
    if (--this.length === 0 && this.items.length > KEPT_CAPACITY) this.clear();
    return item;
  }

  *[Symbol.iterator](): Generator<T> {
    for (let i = 0; i < this.length; i++) yield this.items[(this.head + i) & (this.items.length - 1)] as T;
  }

  clear(): void {
    this.items = slots(FIRST_CAPACITY);
    this.head = this.length = 0;
  }

  private grow(): void {
    const items = slots<T>(this.length * 2);
    for (let i = 0; i < this.length; i++) items[i] = this.items[(this.head + i) & (this.length - 1)];
    this.items = items;
    this.head = 0;
  }
}
