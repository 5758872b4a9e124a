import { value } from 'waterspout';
import { bolt, each, note, noteThrow, numbers, scenarios, sink } from '../support/scenario.mjs';

const SUBSCRIBE = {
  shuffle: (stream) => stream.shuffleGrouping(),
  localOrShuffle: (stream) => stream.localOrShuffleGrouping(),
  none: (stream) => stream.noneGrouping(),
  all: (stream) => stream.allGrouping(),
  global: (stream) => stream.globalGrouping(),
  fields: (stream) => stream.fieldsGrouping('key'),
  partialKey: (stream) => stream.partialKeyGrouping('key'),
  custom: (stream) => stream.customGrouping(({ n }, tasks) => [tasks[n % 4], [], [tasks[0], tasks[3]]][n % 3]),
};

/** Half of all tuples have one key. */
export const keyOf = (n) => (n % 2 === 0 ? 'hot' : `key ${n % 50}`);

export default scenarios(import.meta.url, {
  /** One bolt of four tasks for each grouping, named after it. */
  grouped(topology, { groupings, senders = 1 }) {
    const emit = (out, n, context) => note(context, 'sent', { n, tasks: [...out.emit({ n, key: keyOf(n) }, n)] });
    const output = { n: 'number', key: 'string' };
    const source = topology.spout('source', numbers(240, { output, emit, parallelism: senders }));
    for (const name of groupings) topology.bolt(name, sink(SUBSCRIBE[name](source), { parallelism: 4 }));
  },

  equalKeys(topology) {
    const inputs = (id, type, keys) =>
      topology
        .spout(id, numbers(keys.length, { output: { key: type }, emit: (out, n) => out.emit({ key: keys[n] }, n) }))
        .fieldsGrouping('key');
    const whole = [0, 1, 2, 3, 4, 5, 6, -7];
    const sources = [
      inputs('int32', 'int32', whole),
      inputs('number', 'number', [...whole, -0, Number.NaN]),
      inputs('optional', 'number?', [...whole, null]),
      inputs('value', value(), [...whole, -0, null, Number.NaN]),
    ];
    const meet = ({ key }, _out, context) => note(context, 'got', String(key));
    topology.bolt('meet', each(sources, meet, { parallelism: 5 }));
  },

  direct(topology) {
    const emit = (out, n, context) => {
      const tasks = [...context.tasksOf('left'), ...context.tasksOf('right')];
      out.emitDirect(tasks[n % 4], { n }, n);
    };
    const source = topology.spout('source', numbers(8, { emit }));
    const onward = ({ n }, out, context) => {
      note(context, 'got', n);
      out.to('picked').emitDirect(context.tasksOf('last')[n % 2], { n });
    };
    const left = topology.bolt(
      'left',
      each(source.directGrouping(), onward, { parallelism: 2, streams: { picked: { n: 'number' } } }),
    );
    topology.bolt('right', sink(source.directGrouping(), { parallelism: 2 }));
    topology.bolt('last', sink(left.stream('picked').directGrouping(), { parallelism: 2 }));
  },

  misdirected(topology) {
    const emit = (out, n, context) => {
      const [plain] = context.tasksOf('plain');
      noteThrow(context, 'plain emit', () => out.emit({ n }, n));
      noteThrow(context, 'not a subscriber', () => out.emitDirect(plain, { n }, n));
      noteThrow(context, 'no task', () => out.emitDirect(undefined, { n }, n));
      noteThrow(context, 'not direct', () => out.to('other').emitDirect(plain, { n }, n));
      noteThrow(context, 'wrong choice', () => out.to('chosen').emit({ n }, n));
      noteThrow(context, 'wrong key', () => out.to('keyed').emit({ n: { not: 'a key' } }, n));
      noteThrow(context, 'no component', () => context.tasksOf('nobody'));
    };
    const streams = { other: { n: 'number' }, chosen: { n: 'number' }, keyed: { n: value() } };
    const source = topology.spout('source', numbers(1, { emit, streams }));
    topology.bolt('direct', sink(source.directGrouping()));
    const plain = ['other', 'chosen', 'keyed'].map((name) => source.stream(name).shuffleGrouping());
    topology.bolt('plain', sink(plain));
    topology.bolt(
      'choosy',
      sink([source.stream('chosen').customGrouping(() => 99), source.stream('keyed').fieldsGrouping('n')]),
    );
  },

  /** A receiver that has the very objects finds the marks that their sender put on them. */
  identity(topology) {
    const marked = new WeakSet();
    const mark = (object) => marked.add(object) && object;
    const emit = (out, n) => out.emit({ key: 'k', n: 0, bytes: mark(Buffer.from('a')), data: mark({}) }, n);
    const output = { key: 'string', n: 'number', bytes: 'bytes', data: value() };
    const source = topology.spout('source', numbers(1, { output, emit, parallelism: 'auto' }));
    const inspect = ({ bytes, data }, _out, context) => note(context, 'same', [marked.has(bytes), marked.has(data)]);
    for (const [name, subscribe] of Object.entries(SUBSCRIBE)) {
      topology.bolt(name, each(subscribe(source), inspect, { parallelism: 'auto' }));
    }
  },

  ids(topology) {
    const source = topology.spout('source', numbers(0, { parallelism: 2 }));
    const introduce = (context) => {
      const { component, taskId, taskIndex, parallelism, params } = context;
      note(context, 'open', { component, taskId, taskIndex, parallelism, greeting: params.greeting });
      note(context, 'tasks', ['source', 'auto', 'overridden'].map(context.tasksOf));
      return { execute() {} };
    };
    topology.bolt('auto', bolt(source.shuffleGrouping(), introduce, { parallelism: 'auto' }));
    topology.bolt('overridden', bolt(source.shuffleGrouping(), introduce));
  },
});
