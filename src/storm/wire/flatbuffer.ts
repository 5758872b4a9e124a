/** It holds the root's offset, and keeps all that follows aligned. */
const HEADER_BYTES = 8;

/** A finished buffer whose root is this table. Bytes are taken to be one already. */
export function bytesOfTable(table: unknown): Uint8Array {
  if (table instanceof Uint8Array) return table;
  const { bb, bb_pos } = table as { bb: { bytes(): Uint8Array; readInt32(at: number): number }; bb_pos: number };
  if (bb.readInt32(0) === bb_pos) return bb.bytes();
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeInt32LE(HEADER_BYTES + bb_pos);
  return Buffer.concat([header, bb.bytes()]);
}
