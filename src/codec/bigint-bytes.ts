/** A bigint's share of a tuple's size: 8 for any that fits 64 bits, and otherwise the bytes of its magnitude. */
export function bigintBytes(value: bigint): number {
  return BigInt.asIntN(64, value) === value ? 8 : Math.ceil((value < 0n ? -value : value).toString(16).length / 2);
}
