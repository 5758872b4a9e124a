import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { Topology } from '../../src/index.js';
import { fromIterable, lines } from '../../src/io/index.js';
import { createClock, testTopology } from '../../src/testing/index.js';

const output = { n: 'int32' };
const createTopology = () => new Topology('test', '/no/such/module.js');
const numbers = (...list) => fromIterable(output, () => list.map((n) => ({ n })));

test.each([0, 3])('a topology runs to its end, placed on %i threads', async (threads) => {
  const topology = createTopology();
  const source = topology.spout('source', numbers(1, 2, 1, 3, 1));
  const counts = topology.bolt('count', {
    inputs: [source.fieldsGrouping('n')],
    output: { n: 'int32', count: 'int32' },
    parallelism: 3,
    isolated: threads > 0,
    open(context) {
      const state = context.state();
      return {
        execute: ({ n }) => state.set(n, (state.get(n) ?? 0) + 1),
        finish: (out) => [...state].map(([n, count]) => out.emit({ n, count }, null)),
      };
    },
  });
  const run = await testTopology(topology, { threads });
  await run.finish();
  const counted = run.emitted(counts).map(({ n, count }) => `${n}: ${count}`);
  expect(counted.sort()).toEqual(['1: 3', '2: 1', '3: 1']);
  expect(run.emitted('source')).toHaveLength(5);
});

test('replays and dead letters are seen', async () => {
  const topology = createTopology();
  const source = topology.spout('source', { ...numbers(1), retry: { attempts: 3, backoffMs: 1000 } });
  topology.bolt('bad', { inputs: [source.shuffleGrouping()], open: () => ({ execute: () => Promise.reject('no') }) });
  topology.output('letters', source.deadLetters);
  const run = await testTopology(topology);
  await run.finish();
  expect([run.emitted(source).length, run.clock.now()]).toEqual([3, 3000]);
  expect(run.emitted(source.deadLetters)).toMatchObject([{ tuple: { n: 1 }, failure: { attempt: 3 } }]);
});

test('inputs are fed, and calls answered', async () => {
  const clock = createClock();
  const topology = createTopology();
  const asked = topology.input('asked', { output });
  const doubled = topology.bolt('double', {
    inputs: [asked.shuffleGrouping()],
    output,
    open: () => ({ execute: ({ n }, out) => clock.sleep(n).then(() => out.emit({ n: 2 * n })) }),
  });
  const double = topology.rpc('double', asked, doubled);
  const run = await testTopology(topology, { clock });
  await run.send(asked, { n: 5 }, { n: -1 });
  await run.advance(5);
  expect([run.acked, run.failed.map(({ tuple }) => tuple)]).toEqual([[{ n: 5 }], [{ n: -1 }]]);
  expect(await run.call(double, { n: 100 })).toEqual([{ n: 200 }]);
  await expect(run.call(double, { n: 100 }, { timeoutMs: 99 })).rejects.toMatchObject({ code: 'TIMEOUT' });
  await run.finish();
});

test('finish waits for real files and timers, and does not time them out', async () => {
  const path = fileURLToPath(import.meta.url);
  const topology = createTopology();
  const text = topology.spout('text', lines(path));
  topology.bolt('slow', { inputs: [text.shuffleGrouping()], open: () => ({ executeBatch: () => sleep(5) }) });
  const run = await testTopology(topology);
  await run.finish();
  expect(
    run
      .emitted(text)
      .map(({ line }) => `${line}\n`)
      .join(''),
  ).toBe(await readFile(path, 'utf8'));
});

test('finish gives up on a spout that never ends, and stop keeps its deadline', async () => {
  const clock = createClock();
  const topology = createTopology();
  topology.spout('silent', { open: () => ({ nextTuple() {}, close: () => clock.sleep(60_000) }) });
  const run = await testTopology(topology, { clock });
  await expect(run.finish({ timeoutMs: 5000 })).rejects.toThrow(/did not end within 5000 ms.*use stop\(\)/);
  await expect(run.stop({ timeoutMs: 700 })).rejects.toThrow(/"silent" \(task 1\) was still in close/);
  expect(clock.now()).toBe(5700);
});

test('a spout that never lets time pass is refused', async () => {
  const topology = createTopology();
  topology.spout('endless', { open: () => ({ nextTuple: (out) => out.emit({}, null) }) });
  await expect(testTopology(topology)).rejects.toThrow(/at most 1000000 tuples.*clock\.sleep/);
});

test.each([
  { workers: 2, limits: { memoryBytes: 2 ** 30 } },
  { limits: { heapBytes: 2 ** 30 } },
  { peers: ['alpha:6700', 'beta:6700'], index: 1 },
])('defaults about where a topology is deployed, such as %o, are left aside', async (defaults) => {
  const topology = new Topology('test', '/no/such/module.js', { ...defaults, params: { n: 7 } });
  const source = topology.spout('source', {
    output,
    open: ({ params }, out) => ({ activate: () => out.emit(params, null) }),
  });
  await using run = await testTopology(topology);
  expect(run.emitted(source)).toEqual([{ n: 7 }]);
});
