import { isDeepStrictEqual } from 'node:util';
import { value } from 'waterspout';
import { bolt, each, isOpen, note, numbers, scenarios, unheard } from '../support/scenario.mjs';

class Account {}

export function richValue() {
  const shared = { zero: -0, nan: NaN, lone: '\ud800', big: 2n ** 70n };
  const bare = Object.assign(Object.create(null), { constructor: 1 });
  const rich = { shared, again: shared, bare, map: new Map([[shared, new Set([1])]]), at: new Date(5) };
  return Object.assign(rich, {
    self: rich,
    bytes: Buffer.from('abc'),
    floats: new Float64Array([0.5]),
    own: JSON.parse('{"__proto__":1}'),
  });
}

const KEY_FIELDS = { text: 'string', bytes: 'bytes', big: 'bigint', real: 'number', flag: 'boolean', any: value() };
const keysOf = (n) => ({
  text: `${n % 2 ? '\udc00' : ']s1:;'}${n}`,
  bytes: Buffer.from([n, 0xff]),
  big: BigInt(n) * 2n ** 62n - 5n,
  real: n / 4 - 3,
  flag: n % 2 === 0,
  any: [[n, 'n', null, true, 1n], `\udc00[${n}`, Buffer.from([n]), n][n % 4],
});

/** Emits `count` tuples, and as many again once the gate "more" opens. */
function twice(count, output, tupleOf, definition = {}, methods = () => ({})) {
  return {
    output,
    ...definition,
    open(context) {
      let n = context.restored ?? 0;
      return {
        nextTuple(out) {
          if (n === 2 * count) return out.end();
          if (n === count && !isOpen(context, 'more')) return;
          out.emit(tupleOf(n % count, n), n);
          context.checkpoint(++n);
        },
        ...methods(context, () => n),
      };
    },
  };
}

/** Pairs the two tuples of each key, and keeps the first in `waiting` meanwhile. */
function joiner(context, waiting) {
  return {
    execute(tuple, out) {
      const { key, n } = tuple.tuple ?? tuple;
      const first = waiting.get(key);
      if (first === undefined) return void waiting.set(key, { n, held: out.hold() });
      waiting.delete(key);
      out.emit({ n: key }, [first.held]);
      first.held.ack();
      note(context, 'pair', [first.n, n]);
    },
  };
}

const PAIRS = { key: 'int32', n: 'number' };
const pairOf = (key, n) => ({ key, n });

export default scenarios(import.meta.url, {
  keys(topology) {
    const source = topology.spout('source', twice(40, KEY_FIELDS, keysOf));
    const open = (context) => {
      const state = context.state();
      return {
        execute: (tuple) => state.set(context.keyOf(tuple), (state.get(context.keyOf(tuple)) ?? 0) + 1),
        finish: () => note(context, 'counts', [...state.values()]),
      };
    };
    for (const fields of [
      ['text'],
      ['bytes'],
      ['big'],
      ['real'],
      ['any'],
      ['flag', 'big', 'bytes', 'any', 'text', 'real'],
    ])
      topology.bolt(fields[0], bolt(source.fieldsGrouping(...fields), open, { parallelism: 2 }));
  },

  /** Each entry is what `kind` says, and notes what has become of it when its key comes again. */
  entries(topology, { kind, count = 20 }) {
    const source = topology.spout('source', twice(count, PAIRS, pairOf));
    const open = (context) => {
      const state = context.state();
      const outside = [];
      if (kind === 'seeded') state.set(1, {});
      const makers = {
        rich: richValue,
        owner: () => context.taskIndex,
        instance: () => [{ account: new Account() }],
        proxy: () => new Proxy({}, {}),
        function: () => ({ call() {} }),
        outside: (out) => outside.push(out.hold()),
        twice: (out) => (outside[0] ??= out.hold()),
      };
      return {
        execute({ key, n }, out) {
          if (n < count) return void state.set(kind === 'foreign' ? `${key}` : key, makers[kind]?.(out));
          if (kind === 'owner') note(context, 'owners', [state.get(key), context.taskIndex]);
          if (kind !== 'rich') return;
          const entry = state.get(key);
          const isSame = entry.self === entry && entry.again === entry.shared && entry.map.has(entry.shared);
          note(context, 'entry', isSame && isDeepStrictEqual(entry, richValue()));
        },
        finish() {
          for (const held of outside) held.ack();
        },
      };
    };
    topology.bolt('keep', bolt(source.fieldsGrouping('key'), open, { parallelism: kind === 'twice' ? 1 : 2 }));
  },

  /** `source` says what the spout has beside `nextTuple`. */
  join(topology, { inState, source: has }) {
    const methods = (context, position) => ({
      ...(has !== 'nothing' && { ack: (id) => note(context, 'ack', id) }),
      ...(has === 'handOver' && { handOver: position }),
    });
    const definition = { restartable: has !== 'handOver', retry: { attempts: 2 } };
    const source = topology.spout('source', twice(30, PAIRS, pairOf, definition, methods));
    const open = (context) => joiner(context, inState ? context.state() : new Map());
    topology.bolt('join', bolt(source.fieldsGrouping('key').as('left'), open, { restartable: !inState }));
  },

  /** What the join emits is anchored to two trees, and held until the end. */
  relays(topology) {
    const source = topology.spout(
      'source',
      numbers(40, { ...unheard, ends: false, output: PAIRS, emit: (out, n) => out.emit(pairOf(n >> 1, n), n) }),
    );
    const join = topology.bolt(
      'join',
      bolt(source.fieldsGrouping('key'), (context) => joiner(context, context.state()), { parallelism: 'auto' }),
    );
    const open = (context) => {
      const state = context.state();
      return {
        execute: ({ n }, out) => state.set(n, out.hold()),
        finish: () => state.forEach((held) => void held.ack()),
      };
    };
    topology.bolt('hoard', bolt(join.fieldsGrouping('n'), open, { parallelism: 'auto' }));
  },

  /** It acks at once, and passes on its sum only when it ticks, which it never does by itself. */
  window(topology) {
    const source = topology.spout('source', twice(10, PAIRS, pairOf));
    const open = () => {
      let sum = 0;
      return {
        execute: () => void sum++,
        tick(out) {
          out.emit({ n: sum }, null);
          sum = 0;
        },
      };
    };
    const sums = topology.bolt(
      'sum',
      bolt(source.shuffleGrouping(), open, { restartable: true, tickMs: 1e12, parallelism: 2 }),
    );
    topology.bolt(
      'sink',
      each(sums.globalGrouping(), ({ n }, _out, context) => note(context, 'sum', n)),
    );
  },
});
