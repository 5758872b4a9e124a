const [INPUTS, SEED, LENGTH] = [0, 1, 2];
const HEAD_BYTES = 3 * Float64Array.BYTES_PER_ELEMENT;
const MOST_INPUT_BYTES = 4 * 2 ** 20;

/** What a fuzzer is working on, in memory that outlives its thread. */
export class Progress {
  constructor(memory = new SharedArrayBuffer(HEAD_BYTES + MOST_INPUT_BYTES)) {
    this.memory = memory;
    this.head = new Float64Array(memory, 0, 3);
    this.bytes = Buffer.from(memory, HEAD_BYTES);
  }

  get inputs() {
    return this.head[INPUTS];
  }

  get seed() {
    return this.head[SEED];
  }

  get input() {
    return this.bytes.subarray(0, this.head[LENGTH]);
  }

  begin(seed, input) {
    this.head.set([this.inputs + 1, seed, input.copy(this.bytes)]);
  }
}
