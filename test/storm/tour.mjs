// A topology that uses all that a package for Storm supports. It prints lines that begin with "result", which are the
// same wherever it runs.

import { setTimeout as sleep } from 'node:timers/promises';
import { inspect, isDeepStrictEqual } from 'node:util';
import { allocate, Topology, value } from 'waterspout';

const ODDITIES = [
  ...['', 'é😀\nend\n', '\ud800', 'a\x7f"\x00\x1a', '\ue000n1', '007', 'null'],
  ...[0, -0, 2 ** 40, 0.1 + 0.2, 1e300, Number.NaN, -(2n ** 70n), true, null, undefined],
  ...[[1, 'a', 0.5], Buffer.of(0, 255), { nested: [new Map([[1, new Set([new Date(5)])]])] }],
];
const COUNT = ODDITIES.length;

/** One for each tuple at the two `all` tasks, `checked`, `picked` and `joined`, and the spout's ack; and a few more. */
export const RESULTS = COUNT * 6 + 5;

const result = (...words) =>
  console.log(`result ${words.map((word) => inspect(word, { breakLength: Infinity })).join(' ')}`);

export default ({ label }) => {
  const topology = new Topology('tour', import.meta.url);

  const source = topology.spout('source', {
    output: { n: 'int32', odd: value(), note: 'string?' },
    streams: { start: {} },
    retry: { attempts: 2, backoffMs: 0 },
    open: () => ({
      nextTuple(out) {
        for (const [n, odd] of ODDITIES.entries()) out.emit({ n, odd }, n);
        out.emit({ n: -1, odd: 'poison' }, -1);
        out.to('start').emit({}, null);
        out.end();
      },
      ack: (id) => result('ack', id),
    }),
  });

  // biome-ignore lint/suspicious/noTemplateCurlyInString: Flux must not take the id for a placeholder.
  const checked = topology.bolt('check ${é}', {
    inputs: [source.fieldsGrouping('n')],
    output: { n: 'number', bytes: 'bytes' },
    streams: { chosen: { n: 'number' } },
    parallelism: 2,
    concurrency: 4,
    open(context) {
      const attempts = context.state();
      return {
        async execute(tuple, out) {
          const { n, odd } = tuple;
          attempts.set(n, (attempts.get(context.keyOf(tuple)) ?? 0) + 1);
          if (n < 0 || (n % 5 === 0 && attempts.get(n) === 1)) throw new Error(`not ${n}`);
          await sleep(1);
          result('checked', n, isDeepStrictEqual(tuple, { n, odd: ODDITIES[n], note: null }) || odd, attempts.get(n));
          out.emit({ n, bytes: allocate(1).fill(n) });
          out.to('chosen').emitDirect(context.tasksOf('picked')[n % 2], { n });
        },
      };
    },
  });

  const picked = topology.bolt('picked', {
    inputs: [checked.stream('chosen').directGrouping()],
    output: { n: 'int32' },
    parallelism: 2,
    open: ({ taskIndex, parallelism }) => ({
      executeBatch(tuples, outOf) {
        for (const [index, tuple] of tuples.entries()) {
          result('picked', tuple, taskIndex, parallelism, outOf(index).source.stream);
          outOf(index).emit(tuple);
        }
      },
    }),
  });

  const joined = topology.bolt('joined', {
    inputs: [checked.fieldsGrouping('n').as('left'), picked.fieldsGrouping('n').as('right')],
    output: { n: 'number' },
    tickMs: 50,
    open(context) {
      const sides = context.state();
      return {
        execute: (input, out) => sides.set(context.keyOf(input), [...(sides.get(input.tuple.n) ?? []), out.hold()]),
        tick(out) {
          for (const [n, held] of [...sides].filter(([, held]) => held.length === 2)) {
            result('joined', n, held.map(({ source }) => source.component).sort());
            out.emit({ n }, held);
            for (const input of held) input.ack();
            sides.delete(n);
          }
        },
      };
    },
  });

  const show = (id, input, parallelism, shown) =>
    topology.bolt(id, { inputs: [input], parallelism, open: () => ({ execute: (tuple) => result(id, shown(tuple)) }) });
  show('all', joined.allGrouping(), 2, ({ n }) => n);
  show('letters', source.deadLetters.globalGrouping(), 1, ({ tuple, failure }) => [tuple, failure.attempt]);
  const started = topology.bolt('started', {
    inputs: [source.stream('start').localOrShuffleGrouping()],
    output: { word: 'string' },
    open: ({ params }) => ({
      execute(tuple, out) {
        result('started', tuple);
        for (const word of [`${label} ${params.label}`, process.argv[2]]) out.emit({ word });
      },
    }),
  });
  show('partial', started.partialKeyGrouping('word'), 1, ({ word }) => word);
  return topology;
};
