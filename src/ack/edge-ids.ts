/**
 * Halves of 64-bit edge ids, from the "small fast counting" generator. It adds as well as shifts: the outputs of a
 * purely XOR-linear generator cancel in patterns, which would ack trees early.
 */
export class EdgeIds {
  private a: number;
  private b: number;
  private c: number;
  private counter = 1;

  /** `random` is uniform in [0, 1). */
  constructor(random: () => number) {
    this.a = (random() * 2 ** 32) | 0;
    this.b = (random() * 2 ** 32) | 0;
    this.c = (random() * 2 ** 32) | 0;
  }

  next(): number {
    const { a, b, c, counter } = this;
    const result = (a + b + counter) | 0;
    this.counter = (counter + 1) | 0;
    this.a = b ^ (b >>> 9);
    this.b = (c + (c << 3)) | 0;
    this.c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result;
  }
}
