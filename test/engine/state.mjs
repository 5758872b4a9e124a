import { value } from 'waterspout';
import { bolt, note, numbers, scenarios, unheard } from '../support/scenario.mjs';

function counter(context) {
  const counts = context.state();
  return {
    execute(tuple) {
      const key = context.keyOf(tuple);
      counts.set(key, (counts.get(key) ?? 0) + 1);
    },
    finish() {
      for (const entry of context.state()) note(context, 'entry', entry);
    },
  };
}

const output = { text: 'string', bytes: 'bytes', left: 'string', right: 'string', list: value() };
const tupleOf = (n) => ({
  text: `key ${n % 10}`,
  bytes: Buffer.from([n % 4]),
  left: ['a', 'ab', 'a,b'][n % 3],
  right: ['bc', 'c', 'c'][n % 3],
  list: [[1], ['1'], [1n], 1, '1'][n % 5],
});

export default scenarios(import.meta.url, {
  counts(topology) {
    const emit = (out, n) => out.emit(tupleOf(n), n);
    const source = topology.spout('source', numbers(60, { ...unheard, output, emit, parallelism: 2 }));
    for (const fields of [['text'], ['bytes'], ['left', 'right'], ['list']]) {
      topology.bolt(fields[0], bolt(source.fieldsGrouping(...fields), counter, { parallelism: 3 }));
    }
  },

  twoInputs(topology) {
    const spoutOf = (field) =>
      topology.spout(
        field,
        numbers(5, { output: { [field]: 'int32' }, emit: (out, n) => out.emit({ [field]: n }, n) }),
      );
    const inputs = ['user', 'buyer'].map((field) => spoutOf(field).fieldsGrouping(field));
    topology.bolt('join', bolt(inputs, counter, { parallelism: 3 }));
  },

  unsafe(topology, { grouping, definition }) {
    const source = topology.spout('source', numbers(1));
    const open = (context) => ({ state: context.state(), execute() {} });
    topology.bolt('stateful', bolt(source[grouping]('n'), open, definition));
  },
});
