/** Makes a Buffer over memory in half the time of `Buffer.from`, and a fraction of that of `subarray`. */
export const View: new (memory: ArrayBufferLike, at: number, length: number) => Buffer = (Buffer as never)[
  Symbol.species
];
