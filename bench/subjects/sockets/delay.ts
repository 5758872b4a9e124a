// How long tuples wait when their writer is slow and never returns to its event loop.

import assert from 'node:assert/strict';
import { connect } from 'waterspout/channel';
import { offerAll } from '../channel/offer-all.js';
import { addressOf, type ChannelSocketParams, listenOnce } from './listen-once.js';
import { runSender, sendingTime } from './two-processes.js';

export interface DelayParams extends ChannelSocketParams {
  readonly gapMicroseconds: number;
}

const FIELDS = { offeredAt: 'number' } as const;

/** The system's monotonic clock, which both processes share. */
const nowMicroseconds = () => Number(process.hrtime.bigint()) / 1000;

export async function measure(params: DelayParams) {
  if (params.port !== undefined) {
    const slowly = () => {
      const dueAt = nowMicroseconds() + params.gapMicroseconds;
      while (nowMicroseconds() < dueAt);
      return { offeredAt: dueAt };
    };
    return offerAll(await connect(FIELDS, addressOf(params)), slowly, sendingTime(params));
  }
  const delays: number[] = [];
  let batches = 0;
  const receiving = await listenOnce(FIELDS, params, ({ offeredAt }, endOfBatch) => {
    delays.push(nowMicroseconds() - offeredAt);
    if (endOfBatch) batches++;
  });
  assert.equal(await runSender(params, receiving), delays.length);
  const warm = Float64Array.from(delays.slice((params.warmUpMs * 1000) / params.gapMicroseconds)).sort();
  return { 'median delay': warm[warm.length >> 1], batch: delays.length / batches };
}
