import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shellBolt, shellSpout } from 'waterspout/storm';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import { everywhere, logged, noted, onThreads } from './children.js';

const through = (name, count, rest = {}) => ({ params: { name, count, ...rest } });

everywhere('a bolt is greeted as Storm would, and told where its emits go', async ({ complete }) => {
  const run = await complete('through', through('relay', 3, { options: { conf: { greeting: 'é' } } }));
  const [{ conf, context, pidDir }] = noted(run, 'setup');
  expect(conf).toMatchObject({ 'topology.name': 'through', greeting: 'é' });
  expect(context).toEqual({
    taskid: 2,
    componentid: 'child',
    'task->component': { 1: 'source', 2: 'child', 3: 'sink' },
    streams: ['default'],
    'stream->outputfields': { default: ['n'] },
    'stream->target->grouping': { default: { sink: { type: 'FIELDS', fields: ['n'] } } },
    'source->stream->grouping': { source: { default: { type: 'SHUFFLE' } } },
    'source->stream->fields': { source: { default: ['n'] } },
  });
  expect(noted(run, 'tasks')).toEqual([[3], [3], [3]]);
  expect(run.values('got')).toEqual([0, 1, 2]);
  expect(sorted(run.values('ack'))).toEqual([0, 1, 2]);
  expect(existsSync(pidDir)).toBe(false);
});

for (const [parallelism, answers] of [
  [1, ['3,4,5', '3,4,5']],
  [2, ['3,5,6', '4,5,6']],
]) {
  onThreads(2, `each emit is told its own tasks, with ${parallelism} to choose from`, async ({ complete }) => {
    const run = await complete('fanned', { params: { width: 2, parallelism } });
    expect(noted(run, 'tasks').map((lists) => lists.map(String).sort())).toEqual(Array(3).fill(answers));
    expect(run.values('got', 'sink')).toHaveLength(6);
  });
}

onThreads(1, 'with taskIds: false every emit is answered with none, and made in its order', async ({ complete }) => {
  const options = { taskIds: false, command: ['python3', 'bolts.py', 'fan_out', '--keep-early-answers'] };
  const run = await complete('fanned', { params: { width: 500, parallelism: 1, options } });
  expect(noted(run, 'tasks')).toEqual(Array(3).fill(Array(500).fill([])));
  expect(run.values('got', 'sink')).toEqual(Array(3).fill(range(500)).flat());
});

onThreads(2, 'named streams and direct emits', async ({ complete }) => {
  const run = await complete('routed');
  expect(run.valuesByTask('got', 'picked')).toEqual([
    [0, 2, 4],
    [1, 3, 5],
  ]);
  expect(run.values('got', 'squares')).toEqual([0, 1, 4, 9, 16, 25]);
});

everywhere('the last tick reaches the child, and an emit with several anchors fails them all', async ({ complete }) => {
  const run = await complete('rejectedSum');
  expect(noted(run, 'tick')[0]).toMatchObject({ comp: '__system', stream: '__tick', task: -1, tuple: [3600] });
  expect(run.values('fail').map(({ message }) => message)).toEqual(Array(4).fill('no 6'));
});

everywhere('the end waits for what a child emits after its ack', async ({ complete }) => {
  expect((await complete('totalled')).values('total')).toEqual([10]);
});

onThreads(1, "a child's error is logged and explains its fail, and its metrics are ours", async ({ complete }) => {
  const run = await complete('through', through('fail_odd', 4));
  const message = 'Python ValueError raised: odd';
  expect(run.values('fail')).toMatchObject([1, 3].map((id) => ({ id, component: 'child', message })));
  expect(logged(run, 'error')).toMatchObject(Array(2).fill({ component: 'child', event: message }));
  expect(await run.app.metrics()).toMatchObject({
    counters: [{ name: 'seen', value: 8 }],
    gauges: [{ name: 'latest', labels: { key: 'n' }, value: 3 }],
  });
});

everywhere('a spout gets its 64-bit ids back, and replays by itself', async ({ launch }) => {
  const run = await launch('replayed', { params: { tracked: true } });
  await run.until(() => noted(run, 'ack').length === 5);
  await run.app.stop();
  expect(sorted(noted(run, 'ack'))).toEqual(range(5));
  expect(noted(run, 'fail')).toEqual([2]);
  expect([run.story('source')[0], run.story('source').at(-1)]).toEqual(['activate null', 'deactivate null']);
});

onThreads(1, 'a spout that is not tracked is acked at once', async ({ launch }) => {
  const run = await launch('replayed', { params: { tracked: false } });
  await run.until(() => noted(run, 'ack').length === 5);
  expect(await run.counts('source')).toMatchObject({ emitted: 5, acked: 0 });
});

for (const [title, output, rows, seen] of [
  [
    'untyped',
    ['key', 'n'],
    ['[1, 1.0]', '[1.0, 9223372036854775807]', "['k', {'a': [-0.0, 2, 1e+16, nan]}]"],
    [
      [1, 1],
      [1, 2n ** 63n - 1n],
      ['k', { a: [-0, 2, 1e16, Number.NaN] }],
    ],
  ],
  [
    'typed',
    { key: 'bigint', n: 'number' },
    ['[7, 2.0]', '[9007199254740993, 2]'],
    [
      [7n, 2],
      [2n ** 53n + 1n, 2],
    ],
  ],
]) {
  onThreads(2, `numbers in ${title} fields pass between children unchanged`, async ({ launch }) => {
    const run = await launch('exact', { params: { output, rows: `[${rows}]`.replace('nan', 'float("nan")') } });
    await run.until(() => noted(run, 'ack').length === rows.length);
    await run.app.stop();
    expect(noted(run, 'got')).toEqual(rows);
    expect(run.values('seen')).toEqual(seen);
  });
}

onThreads(1, 'what JSON lacks reaches a child in the documented form', async ({ complete }) => {
  expect(noted(await complete('fromTypeScript'), 'got')).toEqual([
    "[18446744073709551617, 'aGk=', [{'a': [0.5]}, '1970-01-01T00:00:00.000Z']]",
  ]);
});

for (const serializer of ['json', 'msgpack']) {
  onThreads(1, `an asynchronous child that speaks ${serializer}`, async ({ complete }) => {
    const run = await complete('later', { params: { serializer } });
    expect(sorted(run.values('got'))).toEqual(range(200).map((n) => n * 2));
    expect(run.values('ack')).toHaveLength(200);
  });
}

test.each([
  [{ command: 'python3 split.py' }, /command must be a program and its arguments/],
  [{ command: [] }, /command must be/],
  [{ command: ['x'], serializer: 'xml' }, /serializer must be 'json' or 'msgpack', but is 'xml'/],
  [{ command: ['x'], timeoutMs: 0 }, /timeoutMs must be/],
  [{ command: ['x'], conf: { hook: [() => 1] } }, /conf\["hook"] must be data with no function or cycle/],
  [{ command: ['x'], output: ['a', 'a'] }, /output has the fields \[ 'a', 'a' \]/],
  [{ command: ['x'], streams: { late: ['a', '1'] } }, /stream 'late' has the fields/],
])('%j is refused', (options, message) => {
  expect(() => shellBolt(options)).toThrow(message);
  expect(() => shellSpout(options)).toThrow(message);
});

test('tracked must be a boolean', () => {
  expect(() => shellSpout({ command: ['x'], tracked: 'false' })).toThrow(/tracked must be true or false/);
});

onThreads(1, 'a stop lets an untracked spout hear the acks of its last next', async ({ launch }) => {
  const run = await launch('slowSpout');
  await run.until(() => noted(run, 'next').length > 0);
  await run.app.stop();
  expect(noted(run, 'ack')).toEqual([0]);
});

onThreads(1, 'what a child emits from an expired input belongs to that tree, which is over', async ({ complete }) => {
  const run = await complete('outlived');
  expect(await run.counts('picky')).toMatchObject({ executed: 2, failed: 1 });
  expect(run.values('ack')).toEqual([0]);
});
