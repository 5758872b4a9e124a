import { NO_LEADER } from '../client/cluster.js';

const SEED = 0x9747b28c;
const MIX = 0x5bd1e995;
/** Records with no key go to one partition for this long, so that they make large batches. */
const STICKY_BYTES = 16 * 1024;

/** MurmurHash2. The library's works in bigints, and is many times slower. */
export function murmur2(bytes: Uint8Array): number {
  const { length } = bytes;
  const tailAt = length & ~3;
  let hash = SEED ^ length;
  for (let at = 0; at < tailAt; at += 4) {
    const word = Math.imul(bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  for (let at = tailAt; at < length; at++) hash ^= bytes[at] << (8 * (at - tailAt));
  if (tailAt < length) hash = Math.imul(hash, MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}

/** Picks among one topic's partitions, as the Java client does. */
export class Partitioner {
  private bytesLeft = STICKY_BYTES;

  constructor(private sticky: number) {}

  pick(key: Uint8Array | null, recordBytes: number, leaders: readonly number[]): number {
    const count = leaders.length;
    if (key !== null) return (murmur2(key) & 0x7fffffff) % count;
    if (this.bytesLeft <= 0) {
      this.sticky++;
      this.bytesLeft = STICKY_BYTES;
    }
    for (let tries = count; tries > 0 && leaders[this.sticky % count] === NO_LEADER; tries--) this.sticky++;
    this.bytesLeft -= recordBytes;
    return this.sticky % count;
  }
}
