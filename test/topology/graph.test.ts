import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { buildSync } from 'esbuild';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { graphOf } from '../../src/topology/build-graph.js';
import { isTopology, Topology } from '../../src/topology/topology.js';
import { anyGraph, graphWith, open, topologyWith } from './topologies.js';

const ids = (components) => [...components].map((component) => component.id);

test('fills in the defaults of a definition', () => {
  const graph = graphWith(({ words, bolt }) => bolt('sink', [words.shuffleGrouping()]), { retry: { attempts: 3 } });
  const [spout, bolt] = graph.components;
  const common = { parallelism: 1, fixedParallelism: false, isolated: false, restartable: false };
  expect(spout).toMatchObject({ ...common, index: 0, maxSpoutPending: null, retry: { attempts: 3, backoffMs: 100 } });
  expect(bolt).toMatchObject({ ...common, index: 1, tickMs: null, concurrency: 1 });
  expect(bolt.batch).toEqual({ maxSize: 1024, lingerMs: 0 });
  expect(bolt.streams).toMatchObject([{ name: 'default', schema: [], edges: [] }]);
});

test('has an edge for each grouping, with key fields as indexes', () => {
  const choose = (_tuple, tasks) => tasks[0];
  const graph = graphWith(
    ({ words, bolt }) =>
      bolt('sink', [
        words.shuffleGrouping(),
        words.localOrShuffleGrouping(),
        words.fieldsGrouping('count', 'word'),
        words.partialKeyGrouping('count'),
        words.allGrouping(),
        words.globalGrouping(),
        words.noneGrouping(),
        words.stream('picked').directGrouping(),
        words.customGrouping(choose),
      ]),
    { streams: { picked: {} } },
  );
  expect(graph.edges.map((edge) => edge.grouping)).toEqual([
    { kind: 'shuffle' },
    { kind: 'localOrShuffle' },
    { kind: 'fields', fields: [1, 0] },
    { kind: 'partialKey', fields: [1] },
    { kind: 'all' },
    { kind: 'global' },
    { kind: 'none' },
    { kind: 'direct' },
    { kind: 'custom', choose },
  ]);
  expect(graph.components[0].streams.map(({ edges }) => ids(edges))).toEqual([[0, 1, 2, 3, 4, 5, 6, 8], [7]]);
});

test('as() leaves the subscription that it is called on unnamed', () => {
  const graph = graphWith(({ words, bolt }) => {
    const plain = words.shuffleGrouping();
    bolt('sink', [plain.as('left'), plain]);
  });
  expect(graph.edges.map((edge) => edge.tag)).toEqual(['left', null]);
});

test('dead letters are downstream of their spout, and not among its streams', () => {
  const graph = graphWith(({ words, bolt }) => bolt('store', [words.deadLetters.globalGrouping()]));
  const [spout] = graph.components;
  expect(graph.edges[0].stream).toBe(spout.deadLetters);
  expect(spout.deadLetters.schema.map((field) => field.name)).toEqual(['word', 'count', 'failure']);
  expect(spout.streams.map((stream) => stream.name)).toEqual(['default']);
  expect(ids(spout.downstream)).toEqual(['store']);
});

test.each(['__proto__', 'constructor', 'a"b', 'deadLetters'])('%s is a name like any other', (name) => {
  const graph = graphWith(({ words, bolt }) => {
    const odd = bolt(name, [words.shuffleGrouping()], { streams: { [name]: { [name]: 'string' } } });
    bolt('sink', [odd.stream(name).fieldsGrouping(name)]);
  });
  expect(graph.edges[1].stream).toMatchObject({ name, component: { id: name }, schema: [{ name }] });
});

test('a definition may be a class instance with members of its own', () => {
  class Counter {
    #opened = 0;
    options = {};
    match = /a/;
    _batch = [];
    input = 'not a slip, since inputs is there too';
    retry = () => {};
    constructor(words) {
      this.inputs = [words.shuffleGrouping()];
    }
    get parallelism() {
      return 3;
    }
    open() {
      return ++this.#opened;
    }
  }
  const [, bolt] = graphWith(({ topology, words }) => topology.bolt('count', new Counter(words))).components;
  expect(bolt.parallelism).toBe(3);
  expect([bolt.open(), bolt.open()]).toEqual([1, 2]);
});

test.each([
  ['/app/a b#1.cjs', pathToFileURL('/app/a b#1.cjs').href],
  ['file:///app/main.mjs?version=2', 'file:///app/main.mjs?version=2'],
  [new URL('file:///app/main.mjs'), 'file:///app/main.mjs'],
])('the module %s becomes a URL', (module, url) => {
  const topology = new Topology('test', module, { threads: 2 });
  topology.spout('words', { open });
  expect(graphOf(topology)).toMatchObject({ name: 'test', module: url, defaults: { threads: 2 } });
});

test('a second build sees what was declared since, and leaves the first alone', () => {
  let declareMore = null;
  const topology = topologyWith(({ words, bolt }) => {
    declareMore = () => bolt('sink', [words.shuffleGrouping()]);
  });
  const before = graphOf(topology);
  declareMore();
  expect(graphOf(topology).components[0].streams[0].edges).toHaveLength(1);
  expect(before.components[0].streams[0].edges).toHaveLength(0);
});

test('reads a topology that a second copy of the package made', () => {
  const [bundle] = buildSync({
    entryPoints: ['src/topology/topology.ts'],
    bundle: true,
    platform: 'node',
    write: false,
  }).outputFiles;
  const copy = {};
  compileFunction(bundle.text, ['module', 'require'])(copy, createRequire(import.meta.url));
  const topology = new copy.exports.Topology('test', import.meta.url);
  const words = topology.spout('words', { output: { word: 'string' }, open });
  topology.bolt('count', { inputs: [words.fieldsGrouping('word').as('word')], open });

  expect(topology).not.toBeInstanceOf(Topology);
  expect([topology, words, {}, null, 'text'].map(isTopology)).toEqual([true, false, false, false, false]);
  expect(graphOf(topology).edges).toMatchObject([{ grouping: { kind: 'fields', fields: [0] }, tag: 'word' }]);
});

describe('stages', () => {
  test('put a cycle in one, whatever the order of declaration', () => {
    const graph = graphWith(({ words, bolt }) => {
      const last = bolt('last', []);
      const ping = bolt('ping', [words.shuffleGrouping()]);
      const pong = bolt('pong', [ping.shuffleGrouping()]);
      ping.addInput(pong.shuffleGrouping());
      last.addInput(pong.shuffleGrouping());
    });
    expect(graph.stages.map(ids)).toEqual([['ping', 'pong'], ['last']]);
    const inCycle = graph.edges.filter((edge) => edge.inCycle);
    expect(inCycle.map((edge) => `${edge.stream.component.id}>${edge.to.id}`)).toEqual(['pong>ping', 'ping>pong']);
  });

  test('and downstream agree with a plain search, in any graph', async () => {
    const leadsTo = (from, to, seen = new Set()) =>
      to.kind === 'bolt' &&
      !seen.has(to) &&
      seen.add(to) &&
      to.inputs.some(({ stream }) => stream.component === from || leadsTo(from, stream.component, seen));
    const property = fc.property(anyGraph, ({ components, edges, stages }) => {
      const bolts = components.slice(1);
      expect(stages.flat()).toHaveLength(bolts.length);
      for (const from of components) {
        expect(ids(from.downstream).sort()).toEqual(ids(bolts.filter((to) => leadsTo(from, to))));
      }
      for (const bolt of bolts) {
        const cycle = bolts.filter((other) => other === bolt || (leadsTo(bolt, other) && leadsTo(other, bolt)));
        expect(ids(stages[bolt.stage])).toEqual(ids(cycle));
      }
      for (const { stream, to, inCycle } of edges) {
        expect(inCycle).toBe(leadsTo(to, stream.component));
        expect(stream.component.stage ?? 0).toBeLessThanOrEqual(to.stage);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('are found in a cycle far longer than the call stack is deep', () => {
    const length = 30_000;
    const graph = graphWith(({ words, bolt }) => {
      const first = bolt('0', [words.shuffleGrouping()]);
      let last = first;
      for (let index = 1; index < length; index++) last = bolt(`${index}`, [last.shuffleGrouping()]);
      first.addInput(last.shuffleGrouping());
    });
    expect(graph.stages.map((stage) => stage.length)).toEqual([length]);
    expect(graph.components[0].downstream.size).toBe(length);
  });
});
