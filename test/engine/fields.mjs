import { isDeepStrictEqual } from 'node:util';
import { Builder } from 'flatbuffers';
import { flatbuffer, value } from 'waterspout';
import { each, note, noteThrow, numbers, scenarios } from '../support/scenario.mjs';

const SAMPLES = {
  string: ['', 'plain', 'é漢😀', '\ud800 alone', '\0', 'long '.repeat(3000)],
  number: [0, -0, Number.NaN, -Infinity, 2 ** 53, 5e-324],
  int32: [0, -1, 2 ** 31 - 1, -(2 ** 31)],
  bigint: [0n, -1n, 2n ** 64n, -(7n ** 200n)],
  boolean: [true, false],
  bytes: [Buffer.alloc(0), Buffer.from([0, 255]), Buffer.alloc(10_000, 'ab').subarray(1)],
  value: [null, [1, [-0]], new Map([[1n, new Set(['a'])]]), new Date(7), JSON.parse('{"__proto__":{"a":1}}')],
};
const TYPES = Object.fromEntries(
  Object.keys(SAMPLES).flatMap((type) =>
    type === 'value' ? [[type, value()]] : [type, `${type}?`].map((name) => [name, name]),
  ),
);

/** Every third has nulls. */
function sample(n) {
  const pick = (samples) => samples[n % samples.length];
  const fieldOf = (name) => (name.endsWith('?') && n % 3 === 0 ? null : pick(SAMPLES[name.replace('?', '')]));
  return { n, ...Object.fromEntries(Object.keys(TYPES).map((name) => [name, fieldOf(name)])) };
}

/** What flatc generates for `table Reading { celsius: double; }`, as far as it is used. */
class Reading {
  __init(position, buffer) {
    return Object.assign(this, { bb_pos: position, bb: buffer });
  }
  celsius() {
    return this.bb.readFloat64(this.bb_pos + this.bb.__offset(this.bb_pos, 4));
  }
}

function reading(celsius) {
  const builder = new Builder();
  builder.startObject(1);
  builder.addFieldFloat64(0, celsius, 0);
  builder.finish(builder.endObject());
  return builder.asUint8Array();
}

/** Sends `count` tuples to a task on every thread, each of which notes what `inspect` says. */
function toAll(topology, count, output, emit, inspect) {
  const source = topology.spout('source', numbers(count, { output, emit }));
  const check = (tuple, _out, context) => note(context, 'got', inspect(tuple));
  topology.bolt('check', each(source.allGrouping(), check, { parallelism: 3 }));
}

export default scenarios(import.meta.url, {
  everyType(topology) {
    const source = topology.spout(
      'source',
      numbers(60, { output: { n: 'int32', ...TYPES }, emit: (out, n) => out.emit(sample(n), n) }),
    );
    const keeper = (context) => {
      const kept = [];
      return {
        execute: (tuple) => kept.push(tuple),
        finish: () => note(context, 'intact', kept.filter((tuple) => isDeepStrictEqual(tuple, sample(tuple.n))).length),
      };
    };
    topology.bolt('keep', { inputs: [source.allGrouping()], parallelism: 3, open: keeper });
  },

  table(topology) {
    const emit = (out, n) => out.emit({ reading: reading(n + 0.5) }, n);
    toAll(topology, 2, { reading: flatbuffer(Reading) }, emit, (tuple) => tuple.reading.celsius());
  },

  looseObjects(topology) {
    const reused = { extra: 'not declared', bytes: new Uint8Array([1]) };
    const emit = (out, n) => out.emit(Object.assign(reused, { n }), n) && Object.assign(reused, { n: -1 });
    const inspect = (tuple) => ({ ...tuple, bytes: Buffer.isBuffer(tuple.bytes) });
    toAll(topology, 2, { n: 'number', absent: 'string?', bytes: 'bytes' }, emit, inspect);
  },

  wrongValues(topology) {
    const broken = {
      get field() {
        throw new Error('from a getter');
      },
    };
    const tuples = [{ n: 0 }, { n: '1' }, { n: 0.5 }, { n: 3, data: () => {} }, { n: 4, data: broken }, null, { n: 6 }];
    const emit = (out, n, context) =>
      noteThrow(context, 'emit', () => out.emit(tuples[n] && { data: 0, ...tuples[n] }, n));
    toAll(topology, tuples.length, { n: 'int32', data: value() }, emit, ({ n }) => n);
  },

  sizes(topology, { lengths }) {
    const emit = (out, n, context) =>
      noteThrow(context, 'emit', () => out.emit({ data: Buffer.alloc(lengths[n], n) }, n));
    const inspect = ({ data }) => (data.equals(Buffer.alloc(data.length, data[0])) ? data.length : 'torn');
    toAll(topology, lengths.length, { data: 'bytes' }, emit, inspect);
  },
});
