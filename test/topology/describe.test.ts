import { expect, test } from 'vitest';
import { firstDifference } from '../../src/topology/difference.js';
import { Topology } from '../../src/topology/topology.js';
import { refusal } from '../base/refusal.js';
import { topologyWith } from './topologies.js';

function described({ spout = {}, sink = {}, input = (words) => words.fieldsGrouping('word'), extra = false } = {}) {
  const declare = ({ words, bolt }) => {
    bolt('sink', [input(words)], sink);
    if (extra) bolt('extra', [words.allGrouping()]);
  };
  return topologyWith(declare, { streams: { late: { word: 'string?' } }, ...spout }).describe();
}

test('describes components, streams and groupings as JSON', () => {
  const description = described({
    spout: { maxSpoutPending: 10, retry: { attempts: 3, backoffMs: 0 }, fixedParallelism: true },
    sink: { parallelism: 'auto', isolated: true, restartable: true, tickMs: 5, concurrency: 4, batch: { lingerMs: 2 } },
    input: (words) => words.stream('late').fieldsGrouping('word').as('left'),
  });
  expect(JSON.parse(JSON.stringify(description))).toStrictEqual(description);
  expect(description).toEqual({
    name: 'test',
    components: [
      {
        id: 'words',
        kind: 'spout',
        parallelism: 1,
        fixedParallelism: true,
        isolated: false,
        restartable: false,
        maxSpoutPending: 10,
        retry: { attempts: 3, backoffMs: 0 },
        streams: [
          {
            name: 'default',
            fields: [
              { name: 'word', type: 'string' },
              { name: 'count', type: 'int32' },
            ],
          },
          { name: 'late', fields: [{ name: 'word', type: 'string?' }] },
        ],
        inputs: [],
      },
      {
        id: 'sink',
        kind: 'bolt',
        parallelism: 'auto',
        fixedParallelism: false,
        isolated: true,
        restartable: true,
        tickMs: 5,
        concurrency: 4,
        batch: { maxSize: 1024, lingerMs: 2 },
        streams: [{ name: 'default', fields: [] }],
        inputs: [{ component: 'words', stream: 'late', grouping: 'fields', fields: ['word'], as: 'left' }],
      },
    ],
  });
});

test('a bad topology has no description', () => {
  expect(refusal('INVALID_TOPOLOGY', () => new Topology('t', import.meta.url).describe())).toContain('no spout');
});

test('equal descriptions have no difference', () => {
  expect(firstDifference(described(), structuredClone(described()))).toBeNull();
});

test('a different name is a difference', () => {
  expect(firstDifference(described(), { ...described(), name: 'other' })).toBe(
    'the topology\'s name is "test" in the first and "other" in the second',
  );
});

const KEYED = '"words".fieldsGrouping("word")';
const FIELD = 'spout "words", stream "default": field';

test.each([
  [{ extra: true }, 'component 3', 'missing', 'bolt "extra"'],
  [{ spout: { streams: { early: {} } } }, 'spout "words": stream 2', '"late"', '"early"'],
  [{ spout: { output: { count: 'int32', word: 'string' } } }, `${FIELD} 1`, '"word" (string)', '"count" (int32)'],
  [{ spout: { output: { word: 'string', count: 'int32?' } } }, `${FIELD} 2`, '"count" (int32)', '"count" (int32?)'],
  [
    { input: (words) => words.fieldsGrouping('count') },
    'bolt "sink": input 1',
    KEYED,
    '"words".fieldsGrouping("count")',
  ],
  [{ input: (words) => words.fieldsGrouping('word').as('a') }, 'bolt "sink": input 1', KEYED, `${KEYED}.as("a")`],
  [
    { input: (words) => words.stream('late').allGrouping() },
    'bolt "sink": input 1',
    KEYED,
    '"words".stream("late").allGrouping()',
  ],
  [{ sink: { parallelism: 'auto' } }, 'bolt "sink": parallelism', '1', '"auto"'],
  [{ spout: { retry: { attempts: 2 } } }, 'spout "words": retry', 'null', '{"attempts":2,"backoffMs":100}'],
])('says where %o differs', (change, what, before, after) => {
  const [plain, changed] = [described(), described(change)];
  expect(firstDifference(plain, changed)).toBe(`${what} is ${before} in the first and ${after} in the second`);
  expect(firstDifference(changed, plain)).toBe(`${what} is ${after} in the first and ${before} in the second`);
});
