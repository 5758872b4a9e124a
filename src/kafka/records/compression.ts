import { compressionsAlgorithms, compressionsAlgorithmsByBitmask } from '@platformatic/kafka';
import { KafkaError } from '../client/errors.js';

export type Compression = (typeof compressionsAlgorithms)[keyof typeof compressionsAlgorithms];

export const UNCOMPRESSED: Compression = compressionsAlgorithms.none;

/** Java writes Snappy in blocks, each after its length, behind this mark and two version numbers. */
const JAVA_SNAPPY = Buffer.from('\x82SNAPPY\0', 'latin1');
const JAVA_SNAPPY_HEADER_BYTES = 16;

export function compressionNamed(name: keyof typeof compressionsAlgorithms): Compression {
  return usable(compressionsAlgorithms[name]);
}

export function decompress(id: number, bytes: Buffer): Buffer {
  const compression = usable(compressionsAlgorithmsByBitmask[id]);
  const isFramed =
    compression === compressionsAlgorithms.snappy && JAVA_SNAPPY.equals(bytes.subarray(0, JAVA_SNAPPY.length));
  if (!isFramed) return compression.decompressSync(bytes);
  const blocks: Buffer[] = [];
  for (let at = JAVA_SNAPPY_HEADER_BYTES; at < bytes.length; ) {
    const start = at + 4;
    at = start + bytes.readUInt32BE(at);
    blocks.push(compression.decompressSync(bytes.subarray(start, at)));
  }
  return Buffer.concat(blocks);
}

function usable(compression: Compression | undefined): Compression {
  if (compression?.available) return compression;
  const problem = compression ? 'zstd needs Node 22.15 or later' : 'its compression is unknown';
  throw new KafkaError('UNSUPPORTED_COMPRESSION_TYPE', problem);
}
