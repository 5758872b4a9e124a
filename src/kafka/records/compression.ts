import { gunzipSync, zstdDecompressSync } from 'node:zlib';
import { compressionsAlgorithms, compressionsAlgorithmsByBitmask } from '@platformatic/kafka';
import { messageOf } from '../../base/preview.js';
import { KafkaError } from '../client/errors.js';

export type Compression = (typeof compressionsAlgorithms)[keyof typeof compressionsAlgorithms];

export const UNCOMPRESSED: Compression = compressionsAlgorithms.none;

/** Java writes Snappy in blocks, each after its length, behind this mark and two version numbers. */
const JAVA_SNAPPY = Buffer.from('\x82SNAPPY\0', 'latin1');
const JAVA_SNAPPY_HEADER_BYTES = 16;

/** For gzip and zstd, which can make gigabytes of one batch. Snappy and LZ4 cannot expand that much. */
const MAX_EXPANDED_BYTES = 256 * 2 ** 20;

export function decompress(id: number, bytes: Buffer): Buffer {
  const compression = compressionsAlgorithmsByBitmask[id];
  if (!compression) throw new KafkaError('UNSUPPORTED_COMPRESSION_TYPE', 'its compression is unknown');
  try {
    return expand(compression, bytes);
  } catch (error) {
    throw Object(error).code === 'ERR_BUFFER_TOO_LARGE'
      ? new KafkaError('MESSAGE_TOO_LARGE', `a batch expands to more than ${MAX_EXPANDED_BYTES} bytes`)
      : new KafkaError('CORRUPT_MESSAGE', `a batch cannot be decompressed (${messageOf(error)})`);
  }
}

function expand(compression: Compression, bytes: Buffer): Buffer {
  const bounded = { maxOutputLength: MAX_EXPANDED_BYTES };
  if (compression === compressionsAlgorithms.gzip) return gunzipSync(bytes, bounded);
  if (compression === compressionsAlgorithms.zstd) return zstdDecompressSync(bytes, bounded);
  const isFramed =
    compression === compressionsAlgorithms.snappy && JAVA_SNAPPY.equals(bytes.subarray(0, JAVA_SNAPPY.length));
  if (!isFramed) return compression.decompressSync(bytes);
  const blocks: Buffer[] = [];
  for (let at = JAVA_SNAPPY_HEADER_BYTES; at < bytes.length;) {
    const start = at + 4;
    at = start + bytes.readUInt32BE(at);
    blocks.push(compression.decompressSync(bytes.subarray(start, at)));
  }
  return Buffer.concat(blocks);
}
