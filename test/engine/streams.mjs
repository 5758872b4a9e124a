import { each, note, noteThrow, numbers, scenarios, sleep, unheard } from '../support/scenario.mjs';

const streams = { odd: { n: 'number' }, text: { n: 'number', text: 'string' }, unheard: {} };

export default scenarios(import.meta.url, {
  named(topology) {
    const emit = (out, n, context) => {
      noteThrow(context, 'unknown', () => out.to('even'));
      [out, out.to('odd'), out.to('text'), out.to('unheard')][n].emit({ n, text: 'hello' }, n);
    };
    const source = topology.spout('source', numbers(4, { emit, streams }));
    const report = (tuple, out, context) => note(context, 'got', { tuple, ...out.source });
    topology.bolt('default', each(source.shuffleGrouping(), report));
    const tagged = [source.stream('odd').shuffleGrouping().as('a'), source.stream('text').allGrouping().as('b')];
    topology.bolt('tagged', each(tagged, report));
  },

  /** Two senders take turns among three streams, with three groupings, to receivers that often have to queue. */
  interleaved(topology, { count }) {
    const emit = (out, n) =>
      [out, out.to('odd'), out.to('text')][n % 3].emit({ n, text: 'x'.repeat(n % 300) }, n % 2 ? n : null);
    const source = topology.spout('source', numbers(count, { ...unheard, emit, streams, parallelism: 2 }));
    topology.bolt('check', {
      inputs: [
        source.localOrShuffleGrouping(),
        source.stream('odd').fieldsGrouping('n'),
        source.stream('text').allGrouping(),
      ],
      parallelism: 3,
      open(context) {
        const latest = new Map();
        return {
          execute({ n }, { source }) {
            if (n <= latest.get(source.task)) note(context, 'overtaken', n);
            latest.set(source.task, n);
            if (n % 200 === 0) return sleep(1);
          },
        };
      },
    });
  },

  hostile(topology, { names }) {
    const output = Object.fromEntries(names.map((name) => [name, 'string']));
    const tuple = Object.fromEntries(names.map((name) => [name, `in ${name}`]));
    for (const [index, name] of names.entries()) {
      const emit = (out, n) => out.to(name).emit(tuple, n);
      const source = topology.spout(name, numbers(1, { emit, streams: Object.fromEntries([[name, output]]) }));
      const report = (input, out, context) => {
        context.counter(name, Object.fromEntries([[name, name]])).add();
        const { component, stream } = out.source;
        note(context, 'got', [input.from, component, stream, context.keyOf(input), Object.entries(input.tuple)]);
      };
      topology.bolt(
        `bolt ${index}`,
        each(source.stream(name).fieldsGrouping(name).as(name), report, { parallelism: 2 }),
      );
    }
  },
});
