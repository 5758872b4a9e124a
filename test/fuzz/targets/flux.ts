// A Flux file, from its bytes to its plan.

import * as fc from 'fast-check';
import { stringify } from 'yaml';
import { readFlux } from '../../../src/storm/flux/read.js';
import { FIELDS_CLASS, PARTIAL_KEY_CLASS } from '../../../src/storm/flux/streams.js';
import { WRAPPERS } from '../../../src/storm/flux/wrappers.js';
import { save } from '../files.js';

const word = fc.stringMatching(/^[a-z][a-z0-9 #:'é-]{0,6}$/);
const customClass = { className: PARTIAL_KEY_CLASS, constructorArgs: [{ ref: 'key' }] };
const GROUPINGS = {
  shuffle: { type: 'SHUFFLE' },
  fields: { type: 'FIELDS', args: ['word'], streamId: 'other' },
  partialKey: { type: 'CUSTOM', customClass },
};
const bolt = fc.record({
  id: word,
  tasks: fc.integer({ min: 1, max: 9 }),
  by: fc.constantFrom(...Object.keys(GROUPINGS)),
});

const misfit = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom(undefined, '', '.', '\0', 'Source', -1, 1e30, [[]], [null]),
);

save('included.yaml', 'config: { topology.workers: 2 }');

function documentOf({ name, bolts }) {
  // One object in two places is written as an anchor and an alias.
  const constructorArgs = [['python3', 'child.py'], ['word']];
  const configMethods = [{ name: 'setNamedStream', args: ['other', ['word']] }];
  const kinds = [
    { className: WRAPPERS.bolt, constructorArgs },
    { module: './bolt.js', constructorArgs: [1.5, { name }] },
  ];
  return {
    name,
    config: { 'topology.max.spout.pending': 10, own: { list: [1, 2.5, true, null] } },
    includes: [{ file: 'included.yaml', override: false }],
    components: [{ id: 'key', className: FIELDS_CLASS, constructorArgs: [['word']] }],
    spouts: [{ id: 'Source', className: WRAPPERS.spout, constructorArgs, configMethods }],
    bolts: bolts.map(({ id, tasks }) => ({ id, parallelism: tasks, ...kinds[tasks % 2] })),
    streams: bolts.map(({ id, by }) => ({ from: 'Source', to: id, grouping: GROUPINGS[by] })),
  };
}

export default {
  samples: fc.record({
    name: word,
    bolts: fc.uniqueArray(bolt, { selector: ({ id }) => id, maxLength: 2 }),
    collectionStyle: fc.constantFrom('block', 'flow'),
    swaps: fc.array(fc.tuple(fc.nat(90), misfit), { minLength: 16 }),
  }),
  tokens: [
    ...[
      '[',
      '{',
      '- ',
      '? ',
      ': ',
      '\n',
      '"',
      '|',
      '---\n',
      '&a1 ',
      '*a1',
      '&z [*z] ',
      '<<: *a1\n',
      '~',
      '\xff\xfe',
      '%',
    ],
    ...['!!set ', '!!omap ', '!!binary ', '!!pairs ', '!!timestamp ', '__proto__', '0x', '1:2', '.nan', '"\\0"'],
  ],
  write: (sample) =>
    Buffer.from(stringify(documentOf(sample), { version: '1.1', collectionStyle: sample.collectionStyle })),
  /** JSON is YAML too. In each, one node of the document is something else. */
  variants: (sample) =>
    sample.swaps.map(([place, other]) => {
      let seen = 0;
      return Buffer.from(JSON.stringify(documentOf(sample), (_key, node) => (seen++ === place ? other : node)) ?? '');
    }),
  read(bytes) {
    // A plan reaches the threads as a clone.
    const { name, options, bolts, streams } = structuredClone(readFlux(save('main.yaml', bytes), {}, () => {}));
    const groupings = streams.map(({ grouping }) => grouping);
    return [name, options.workers, bolts.map(({ id, parallelism }) => [id, parallelism]), groupings];
  },
  expected: ({ name, bolts }) => [name, 2, bolts.map(({ id, tasks }) => [id, tasks]), bolts.map(({ by }) => by)],
  isRefusal: ({ code }) => code === 'INVALID_TOPOLOGY',
};
