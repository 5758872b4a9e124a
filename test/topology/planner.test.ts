import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { resolveSettings } from '../../src/base/options.js';
import { KEY_GROUPS } from '../../src/topology/plan.js';
import { makePlan } from '../../src/topology/planner.js';
import { refusal } from '../base/refusal.js';
import { anyGraph, graphWith } from './topologies.js';

const { settings } = resolveSettings({}, {});
const planOf = (graph, threads, parallelism = {}) => makePlan(graph, { ...settings, threads, parallelism });
const executorsOf = (plan) => plan.components.map(({ tasks }) => tasks.map((task) => task.executor));

/** The spout, then bolts named bolt1, bolt2, … that each subscribe to the component before. */
function chain(spout, ...bolts) {
  return graphWith(({ words, bolt }) => {
    let last = words;
    for (const [index, { by = 'shuffle', ...definition }] of bolts.entries()) {
      last = bolt(`bolt${index + 1}`, [last[`${by}Grouping`]('word')], { output: { word: 'string' }, ...definition });
    }
  }, spout);
}

/** How many more of `items` fall on the fullest of `places` than on the emptiest. */
function unevenness(items, places) {
  const counts = new Array(places).fill(0);
  for (const item of items) counts[item]++;
  return Math.max(...counts) - Math.min(...counts);
}

const AUTO = { parallelism: 'auto' };

test.each([
  ['a spout and its bolt are apart', 2, chain({}, {}), [[0], [1]]],
  [
    'the deal runs on across components',
    3,
    chain({ parallelism: 2 }, { parallelism: 4 }, {}),
    [[0, 1], [2, 0, 1, 2], [0]],
  ],
  ['auto has task i on thread i', 3, chain({}, AUTO, {}), [[0], [0, 1, 2], [1]]],
  ['no threads is one executor', 0, chain(AUTO, { parallelism: 2 }), [[0], [0, 0]]],
  ['none joins its sender', 3, chain({}, {}, { by: 'none' }, { by: 'none' }, {}), [[0], [1], [1], [1], [2]]],
  ['none with more tasks stays even', 3, chain({}, {}, { by: 'none', parallelism: 4 }), [[0], [1], [1, 2, 0, 1]]],
  ['none cannot join an isolated sender', 2, chain({ isolated: true }, { by: 'none' }), [[1], [0]]],
  [
    'isolated tasks come on top',
    2,
    chain(AUTO, { ...AUTO, isolated: true }),
    [
      [0, 1],
      [2, 3],
    ],
  ],
  ['an empty thread is left out', 8, chain({}, { isolated: true }, {}), [[0], [2], [1]]],
])('%s', (_, threads, graph, executors) => {
  expect(executorsOf(planOf(graph, threads))).toEqual(executors);
});

test('none joins a sender that was declared after it', () => {
  const graph = graphWith(({ words, bolt }) => {
    const follower = bolt('follower', []);
    follower.addInput(bolt('sender', [words.shuffleGrouping()]).noneGrouping());
  });
  expect(executorsOf(planOf(graph, 4))).toEqual([[0], [1], [1]]);
});

test('with no threads, only isolated tasks leave the host', () => {
  const onHost = (graph) => planOf(graph, 0).executors.map((executor) => executor.onHost);
  expect(onHost(chain({}, { ...AUTO, isolated: true }))).toEqual([true, false]);
  expect(onHost(chain({ isolated: true }))).toEqual([false]);
});

describe('the option parallelism', () => {
  test('replaces what is declared', () => {
    const plan = planOf(chain(AUTO, { parallelism: 5 }), 2, { words: 3, bolt1: 1 });
    expect(executorsOf(plan)).toEqual([[0, 1, 0], [1]]);
  });

  test('may repeat a fixed parallelism', () => {
    const graph = chain({ fixedParallelism: true }, { ...AUTO, fixedParallelism: true });
    expect(planOf(graph, 2, { words: 1, bolt1: 2 })).toEqual(planOf(graph, 2));
  });

  test('is not found on the prototype for a bolt named constructor', () => {
    const graph = graphWith(({ words, bolt }) => bolt('constructor', [words.shuffleGrouping()]));
    expect(executorsOf(planOf(graph, 2))).toEqual([[0], [1]]);
  });

  test.each([
    [{ word: 2 }, 'names "word", which is not a component. Did you mean "words"?'],
    [{ words: 2 }, 'asks for 2 tasks of spout "words", which has fixedParallelism and must run as 1'],
    [{ bolt1: KEY_GROUPS + 1 }, 'asks for 4097 tasks of bolt "bolt1", and the limit is 4096'],
    [{ bolt2: 257 }, 'would take 257 threads, and the limit is 256. Lower the parallelism of bolt "bolt2"'],
  ])('may not be %o', (parallelism, words) => {
    const graph = chain({ fixedParallelism: true }, {}, { isolated: true });
    expect(refusal('INVALID_OPTION', () => planOf(graph, 2, parallelism))).toContain(words);
  });
});

test('refuses a topology that declares too many isolated tasks', () => {
  const graph = chain({ isolated: true, parallelism: 100 }, { isolated: true, parallelism: 200 });
  expect(refusal('INVALID_TOPOLOGY', () => planOf(graph, 2))).toContain('bolt "bolt1", which has 200');
});

test('key groups are dealt evenly, and alike to bolts of one size', async () => {
  const property = fc.property(fc.integer({ min: 1, max: KEY_GROUPS }), (parallelism) => {
    const keyed = { by: 'fields', parallelism };
    const [spout, one, other, partial] = planOf(chain({}, keyed, keyed, { by: 'partialKey' }), 3).components;
    expect([spout.keyGroups, partial.keyGroups]).toEqual([null, null]);
    expect(one.keyGroups).toHaveLength(KEY_GROUPS);
    expect(Math.max(...one.keyGroups)).toBe(parallelism - 1);
    expect(unevenness(one.keyGroups, parallelism)).toBeLessThanOrEqual(1);
    expect(other.keyGroups.join()).toBe(one.keyGroups.join());
  });
  await fc.assert(property, { seed: 1, numRuns: 20, examples: [[1], [KEY_GROUPS]] });
});

describe('in any graph', () => {
  const forAnyPlan = (check) =>
    fc.assert(
      fc.property(anyGraph, fc.nat(6), (graph, threads) => check(planOf(graph, threads), graph, threads)),
      { seed: 1, numRuns: 200 },
    );
  const sharedBy = (plan, graph) => executorsOf(plan).filter((_, index) => !graph.components[index].isolated);

  test('task ids run from 1, component by component', () =>
    forAnyPlan((plan, graph, threads) => {
      const expected = graph.components.flatMap(({ parallelism }, component) => {
        const length = parallelism === 'auto' ? Math.max(1, threads) : parallelism;
        return Array.from({ length }, (_, index) => ({ component, index }));
      });
      expect(plan.tasks).toMatchObject(expected.map((task, index) => ({ ...task, id: index + 1 })));
      expect(plan.components.flatMap(({ tasks }) => tasks)).toEqual(plan.tasks);
    }));

  test('every executor has a task, and an isolated task is alone on one', () =>
    forAnyPlan((plan, graph, threads) => {
      expect(new Set(plan.tasks.map((task) => task.executor))).toEqual(new Set(plan.executors.keys()));
      for (const { component, executor } of plan.tasks) {
        const { isolated } = graph.components[component];
        expect(plan.executors[executor].onHost).toBe(threads === 0 && !isolated);
        if (isolated) expect(plan.tasks.filter((task) => task.executor === executor)).toHaveLength(1);
        else expect(executor).toBeLessThan(Math.max(1, threads));
      }
    }));

  test('each component is even, and so is the whole unless a bolt follows its sender', () =>
    forAnyPlan((plan, graph, threads) => {
      const shared = sharedBy(plan, graph);
      const hasFollower = graph.edges.some((edge) => edge.grouping.kind === 'none');
      for (const executors of hasFollower ? shared : [...shared, shared.flat()]) {
        expect(unevenness(executors, Math.max(1, threads))).toBeLessThanOrEqual(1);
      }
    }));

  test("a bolt with one none input is on as many of its sender's threads as it has tasks for", () =>
    forAnyPlan((plan, graph) => {
      const executors = executorsOf(plan);
      for (const bolt of graph.stages.flat()) {
        const [edge, ...others] = bolt.inputs.filter((input) => input.grouping.kind === 'none');
        if (!edge || others.length > 0 || edge.inCycle || bolt.isolated || edge.stream.component.isolated) continue;
        const [own, senders] = [bolt, edge.stream.component].map(({ index }) => new Set(executors[index]));
        expect([...own].filter((executor) => senders.has(executor))).toHaveLength(Math.min(own.size, senders.size));
      }
    }));
});
