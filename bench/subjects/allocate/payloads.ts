import assert from 'node:assert/strict';
import type { Timing } from '../shared/steady-rate.js';

export interface PayloadParams extends Timing {
  readonly byteLength: number;
  /** So many buffers are made beforehand, and sent in turn. Without it, each is fresh. */
  readonly madeBeforehand?: number;
  /** The sender writes every byte, and not only the two that the receiver checks. */
  readonly isFilled?: boolean;
}

const MARK = 7;

/** Gives the buffer to send next. */
export function payloadMaker(params: PayloadParams, make: (byteLength: number) => Uint8Array): () => Uint8Array {
  const fresh = () => {
    const bytes = make(params.byteLength);
    if (params.isFilled) bytes.fill(MARK);
    else bytes[0] = bytes[bytes.length - 1] = MARK;
    return bytes;
  };
  if (params.madeBeforehand === undefined) return fresh;
  const made = Array.from({ length: params.madeBeforehand }, fresh);
  let sent = 0;
  return () => made[sent++ % made.length];
}

export function checkPayload(bytes: Uint8Array, { byteLength }: PayloadParams): void {
  assert(bytes.length === byteLength && bytes[0] === MARK && bytes[byteLength - 1] === MARK, 'A payload was damaged');
}

export const peakMebibytes = (): number => process.resourceUsage().maxRSS / 1024;
