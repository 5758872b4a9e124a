// A run that never ends by itself: each task of "visits" makes up some, and "count" counts them by page.

import { setTimeout as sleep } from 'node:timers/promises';
import { Topology } from 'waterspout';

const PAGES = 50;

const topology = new Topology('visits', import.meta.url);

const visits = topology.spout('visits', {
  output: { page: 'string' },
  parallelism: 'auto',
  restartable: true,
  retry: { attempts: 10, backoffMs: 1000 },
  open() {
    let emitted = 0;
    return {
      async nextTuple(out) {
        out.emit({ page: `/page/${emitted % PAGES}` }, emitted++);
        await sleep(2);
      },
      close: () => console.log(`emitted ${emitted}`),
    };
  },
});

topology.bolt('count', {
  inputs: [visits.fieldsGrouping('page')],
  parallelism: 'auto',
  restartable: true,
  open(context) {
    let counted = 0;
    return {
      execute({ page }) {
        context.counter('visits', { page }).add();
        counted++;
      },
      finish: () => console.log(`counted ${counted}`),
    };
  },
});

export default topology;
