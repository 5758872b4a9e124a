import { preview } from '../base/preview.js';
import { viewOfBlock } from '../codec/blocks.js';
import { loadAddon } from './addon.js';

const MAX_BYTES = 2 ** 30;

/** Zero-filled memory that, in a `bytes` field, crosses the threads of a worker without a copy. So do its subarrays. */
export function allocate(byteLength: number): Buffer {
  if (!Number.isInteger(byteLength) || byteLength < 0 || byteLength > MAX_BYTES) {
    const Refusal = typeof byteLength === 'number' ? RangeError : TypeError;
    throw new Refusal(
      `allocate takes a whole number of bytes from 0 to ${MAX_BYTES} (1 GiB), not ${preview(byteLength)}`,
    );
  }
  return byteLength === 0 ? Buffer.alloc(0) : viewOfBlock(loadAddon().allocateBlock(byteLength), 0, byteLength);
}
