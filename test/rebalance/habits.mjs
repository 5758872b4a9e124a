// Ways in which components are really written, and which a rebalance must not trip over.

import { bolt, each, isOpen, note, numbers, opened, scenarios, sink, sleep, unheard } from '../support/scenario.mjs';

const TWENTY = { ...unheard, ends: false };

export default scenarios(import.meta.url, {
  /** It takes a tuple from its source, and emits it a while later. */
  pulls(topology, { waits }) {
    const source = topology.spout('source', {
      output: { n: 'number' },
      open(context) {
        let next = context.restored ?? 0;
        return {
          async nextTuple(out) {
            if (isOpen(context, 'end')) {
              note(context, 'total', next);
              return out.end();
            }
            const n = next++;
            note(context, 'took');
            await (waits ? opened(context, 'end') : sleep(20));
            out.emit({ n }, n);
          },
          handOver: () => next,
        };
      },
    });
    topology.bolt('sink', sink(source.shuffleGrouping(), { restartable: true }));
  },

  /** Its counts are in `state`, and which have changed is not. */
  dirty(topology, { holds }) {
    const source = topology.spout('source', numbers(20, TWENTY));
    const open = (context) => {
      const counts = context.state();
      const changed = new Map();
      return {
        execute({ n }, out) {
          counts.set(n, n + 100);
          changed.set(n, holds ? out.hold() : null);
        },
        tick() {
          for (const [n, held] of changed) {
            note(context, 'update', counts.get(n));
            held?.ack();
          }
          changed.clear();
        },
      };
    };
    topology.bolt('count', bolt(source.fieldsGrouping('n'), open, { parallelism: 2, tickMs: 1e12 }));
  },

  asks(topology, { restartable }) {
    const source = topology.spout('source', numbers(20, TWENTY));
    const parts = topology.bolt('parts', sink(source.shuffleGrouping(), { restartable: true }));
    const open = (context) => {
      note(context, 'parts', context.tasksOf('parts').length);
      return { execute() {} };
    };
    topology.bolt('merge', bolt(parts.globalGrouping(), open, { restartable }));
  },

  positionless(topology) {
    const source = topology.spout('source', numbers(5, { ...TWENTY, restartable: true, parallelism: 2 }));
    topology.bolt('sink', sink(source.shuffleGrouping(), { restartable: true }));
  },

  plain(topology) {
    const source = topology.spout('source', numbers(20, TWENTY));
    topology.bolt('sink', sink(source.shuffleGrouping(), { parallelism: 'auto' }));
  },

  /** It emits at once, and acks at the end. */
  early(topology) {
    const source = topology.spout('source', numbers(20, TWENTY));
    const open = () => {
      const held = [];
      return {
        execute: (tuple, out) => held.push(out.hold()) && out.emit(tuple),
        finish: () => held.map((input) => input.ack()),
      };
    };
    const early = topology.bolt('early', bolt(source.shuffleGrouping(), open, { restartable: true }));
    topology.bolt('sink', sink(early.shuffleGrouping()));
  },

  /** It never clears its timer, until it has been told so. */
  beats(topology) {
    const source = topology.spout('source', numbers(1, TWENTY));
    const open = (context, out) => {
      const timer = setInterval(() => (isOpen(context, 'end') ? clearInterval(timer) : out.emit({ n: 1 }, null)), 2);
      return { execute() {} };
    };
    topology.bolt('beat', bolt(source.shuffleGrouping(), open, { restartable: true }));
  },

  outputs(topology) {
    const source = topology.spout('source', numbers(300, TWENTY));
    const pass = topology.bolt(
      'pass',
      each(source.shuffleGrouping(), (tuple, out) => out.emit(tuple), { restartable: true }),
    );
    topology.output('out', pass);
    const requests = topology.input('requests', { output: { n: 'number' } });
    topology.rpc('echo', requests, requests);
  },
});
