// The spout of a soak. It replays what fails, resumes from its checkpoint after a death, and can be moved.

import { CARGO, cargoOf } from './cargo.mjs';

const PER_SECOND = 300;
const RECEIPT_EVERY_MS = 50;
const RECEIPT = 'receipt';

/** No order from this one on has been emitted yet. */
export const ordersDue = (startMs) => Math.floor(((Date.now() - startMs) * PER_SECOND) / 1000);

const newPlay = () => 1 + Math.random();

export const orders = {
  output: CARGO,
  streams: { receipts: { ackedBelow: 'number' } },
  restartable: true,
  open(context) {
    const { startMs } = context.params;
    // A checkpoint has only `next`. After one, the life before may have emitted all that was due.
    let {
      next,
      unacked = new Set(),
      repeatsBelow = ordersDue(startMs),
    } = context.restored ?? { next: 0, repeatsBelow: 0 };
    let receiptAtMs = 0;
    const ackedBelow = () => unacked.values().next().value ?? next;
    return {
      nextTuple(out) {
        if (Date.now() >= receiptAtMs) {
          receiptAtMs = Date.now() + RECEIPT_EVERY_MS;
          context.checkpoint({ next: ackedBelow() });
          out.to('receipts').emit({ ackedBelow: ackedBelow() }, RECEIPT);
        }
        if (next >= ordersDue(startMs)) return;
        unacked.add(next);
        out.emit(cargoOf('orders', next, next < repeatsBelow ? newPlay() : 0), next++);
      },
      ack(n) {
        if (n !== RECEIPT && !unacked.delete(n)) throw new Error(`Order ${n} was acked, and was not pending`);
      },
      fail(n, { kind, message }, out) {
        if (kind !== 'lost') throw new Error(`Order ${n} failed with "${kind}": ${message}`);
        if (n !== RECEIPT) out.emit(cargoOf('orders', n, newPlay()), n);
      },
      handOver: () => ({ next, unacked, repeatsBelow }),
      close: () => context.log.info({ emitted: next, ackedBelow: ackedBelow() }, 'closed'),
    };
  },
};
