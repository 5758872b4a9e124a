// A topology with a fault to find: `score` needs more CPU than its one task can get.
//
//   waterspout run examples/orders.ts --admin 9090
//   waterspout doctor 9090

import { createHash } from 'node:crypto';
import { Topology } from 'waterspout';

const COUNTRIES = ['DE', 'US', 'FR', 'US', 'JP', 'BR', 'US', 'IN'];

const topology = new Topology('orders', import.meta.url);

const orders = topology.spout('orders', {
  output: { id: 'number', country: 'string', cents: 'int32' },
  restartable: true,
  open(context) {
    const rejected = context.counter('rejected');
    let id = (context.restored as number | undefined) ?? 0;
    return {
      nextTuple(out) {
        id++;
        out.emit({ id, country: COUNTRIES[id % COUNTRIES.length], cents: (id * 7919) % 20_011 }, id);
      },
      fail: () => rejected.add(),
      handOver: () => id,
    };
  },
});

const scored = topology.bolt('score', {
  inputs: [orders.localOrShuffleGrouping()],
  output: { country: 'string', risk: 'number' },
  restartable: true,
  open: () => ({
    execute({ id, country, cents }, out) {
      if (cents === 0) throw new RangeError(`Order ${id} has no amount`);
      let digest = Buffer.from(`${id} ${cents}`);
      for (let round = 0; round < 20; round++) digest = createHash('sha256').update(digest).digest();
      out.emit({ country, risk: digest[0] / 255 });
    },
  }),
});

topology.bolt('risky', {
  inputs: [scored.fieldsGrouping('country')],
  parallelism: 'auto',
  restartable: true,
  open: (context) => ({
    execute({ country, risk }) {
      if (risk > 0.99) context.counter('risky_orders', { country }).add();
    },
  }),
});

export default topology;
