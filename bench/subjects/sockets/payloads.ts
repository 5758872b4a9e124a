// Large payloads through `connect` and `listen`. Each arrives in a Buffer of its own.

import assert from 'node:assert/strict';
import { connect } from 'waterspout/channel';
import { offerAll } from '../channel/offer-all.js';
import { addressOf, listenOnce } from './listen-once.js';
import { rateOnceStarted, runSender, type SocketParams, sendingTime } from './two-processes.js';

export interface PayloadParams extends SocketParams {
  readonly payloadBytes: number;
}

const FIELDS = { payload: 'bytes' } as const;

export async function measure(params: PayloadParams) {
  const { payloadBytes } = params;
  const last = payloadBytes - 1;
  if (params.port !== undefined) {
    const payload = Buffer.alloc(payloadBytes, 1);
    const stamped = (id: number) => {
      payload[0] = payload[last] = id;
      return { payload };
    };
    return offerAll(await connect(FIELDS, addressOf(params)), stamped, sendingTime(params));
  }
  let count = 0;
  const receiving = await listenOnce(FIELDS, params, ({ payload }) => {
    const stamp = count++ & 0xff;
    assert.ok(payload[0] === stamp && payload[last] === stamp, 'A payload is damaged');
  });
  const [sent, rate] = await Promise.all([
    runSender(params, receiving),
    rateOnceStarted(params, () => count * payloadBytes),
  ]);
  assert.equal(count, sent);
  return { rate };
}
