// Joins orders to their payments. Either may come first, and one that has no partner within a second expires.
// Shows two inputs with one key, `hold`, an emit with two anchors, `tick` and a named stream.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Fields, type Held, Topology } from 'waterspout';
import { fromIterable } from 'waterspout/io';

const WINDOW_MS = 1000;

const topology = new Topology('join', import.meta.url);

const orders = topology.spout(
  'orders',
  fromIterable({ id: 'int32', item: 'string' }, () => [
    { id: 1, item: 'kettle' },
    { id: 2, item: 'lamp' },
    { id: 3, item: 'rug' },
    { id: 4, item: 'vase' },
  ]),
);

const payments = topology.spout(
  'payments',
  fromIterable({ order: 'int32', cents: 'int32' }, async function* ({ signal }) {
    yield { order: 3, cents: 8900 };
    yield { order: 1, cents: 2450 };
    await sleep(2.5 * WINDOW_MS, undefined, { signal });
    yield { order: 2, cents: 3999 };
  }),
);

const unmatched = { id: 'int32', from: 'string' } as const;

interface Waiting {
  readonly side: { from: 'order'; tuple: { item: string } } | { from: 'payment'; tuple: { cents: number } };
  readonly input: Held<Fields, { unmatched: typeof unmatched }>;
  readonly expiresAtMs: number;
}

const joined = topology.bolt('join', {
  inputs: [orders.fieldsGrouping('id').as('order'), payments.fieldsGrouping('order').as('payment')],
  output: { id: 'int32', item: 'string', cents: 'int32' },
  streams: { unmatched },
  parallelism: 'auto',
  tickMs: 100,
  open(context) {
    const waiting = context.state<Waiting, number>();

    function expire(nowMs: number): void {
      for (const [id, { side, input, expiresAtMs }] of waiting) {
        if (expiresAtMs > nowMs) continue;
        input.to('unmatched').emit({ id, from: side.from });
        input.ack();
        waiting.delete(id);
      }
    }

    return {
      execute(side, out) {
        const id = side.from === 'order' ? side.tuple.id : side.tuple.order;
        const first = waiting.get(id);
        if (!first) {
          waiting.set(id, { side, input: out.hold(), expiresAtMs: Date.now() + WINDOW_MS });
          return;
        }
        const [order, payment] = side.from === 'order' ? [side, first.side] : [first.side, side];
        if (order.from !== 'order' || payment.from !== 'payment') throw new Error(`a second ${side.from} for ${id}`);
        // Anchored to both, so neither spout gets its ack until the result has been handled.
        out.emit({ id, item: order.tuple.item, cents: payment.tuple.cents }, [first.input]);
        first.input.ack();
        waiting.delete(id);
      },
      tick: (_out, dueMs) => expire(dueMs),
      finish: () => expire(Infinity),
    };
  },
});

topology.bolt('print', {
  inputs: [joined.globalGrouping().as('joined'), joined.stream('unmatched').globalGrouping().as('unmatched')],
  restartable: true,
  open: () => ({
    execute({ from, tuple }) {
      if (from === 'joined') console.log(`${tuple.id}\t${tuple.item}, paid with ${tuple.cents} cents`);
      else console.log(`${tuple.id}\tunmatched ${tuple.from}`);
    },
  }),
});

export default topology;
