import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, readSync, writeSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { linesOf, node } from '../cli/processes.js';
import { fifo, file, folder, numbered, textOf } from './harness.js';

const FIXTURE = join(import.meta.dirname, 'fixtures', 'print.mjs');

function launch(plan, stdin = 'pipe') {
  const { child, ended } = node([FIXTURE, JSON.stringify(plan)], {
    stdio: [stdin, 'pipe', 'pipe'],
    // One read that waited in the pool would stop all the others.
    env: { ...process.env, UV_THREADPOOL_SIZE: '1' },
  });
  const result = ended.then(({ code, stdout, stderr }) => {
    const tuples = linesOf(stdout).map((text) => JSON.parse(text));
    return { code, stderr, tuples, lines: tuples.map(({ line }) => line).sort() };
  });
  return { child, result };
}

describe.each([0, 1, 2])('with %i threads', (threads) => {
  const run = (plan, stdin) => launch({ ...plan, options: { threads, ...plan.options } }, stdin);

  test('files, a FIFO and standard input give each line once', async () => {
    const texts = [0, 1, 2, 3].map((part) => textOf(numbered(5_000, part * 5_000)));
    const pipe = fifo();
    const { child, result } = run({ paths: [file(texts[0]), pipe, '-', file(texts[1])], spout: { parallelism: 3 } });
    child.stdin.end(texts[2]);
    await writeFile(pipe, texts[3]);
    expect(await result).toMatchObject({ code: 0, lines: numbered(20_000).sort() });
  });

  test('standard input may be a file', async () => {
    const descriptor = openSync(file('a\nb'));
    const { result } = run({ paths: '/dev/stdin', spout: { parallelism: 2 } }, descriptor);
    closeSync(descriptor);
    expect(await result).toMatchObject({ code: 0, stderr: '', lines: ['a', 'b'] });
  });

  test('a stop ends the process while its pipes are silent', async () => {
    const { child, result } = run({ paths: ['-', fifo()], spout: { parallelism: 2 } });
    child.stdin.write('one\n');
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    expect(await result).toMatchObject({ code: 0, stderr: '', lines: ['one'] });
  });

  test('a stop leaves in a pipe each line that it has not emitted', async () => {
    const [pipe, expected] = [fifo(), numbered(3_000)];
    const keeper = openSync(pipe, constants.O_RDWR | constants.O_NONBLOCK);
    onTestFinished(() => closeSync(keeper));
    writeSync(keeper, textOf(expected));
    const { child, result } = run({ paths: pipe, spout: { maxSpoutPending: 1 }, delayMs: 2 });
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    const { code, lines } = await result;
    writeSync(keeper, 'last');
    const rest = Buffer.alloc(2 ** 16);
    const left = rest.toString('utf8', 0, readSync(keeper, rest)).split('\n');
    expect([code, [...lines, ...left].sort()]).toEqual([0, [...expected, 'last'].sort()]);
  });

  test('a missing file fails the start', async () => {
    const missing = join(folder, 'missing');
    const { result } = run({ paths: [file('a\n'), missing] });
    expect(await result).toMatchObject({
      code: 1,
      lines: [],
      stderr: expect.stringContaining(`cannot read ${missing}`),
    });
  });

  test('a line over maxTupleBytes ends the run with its place', async () => {
    const path = file(`a\n${'x'.repeat(5_000)}\nb\n`);
    const { code, lines, stderr } = await run({ paths: path, options: { maxTupleBytes: 4_096 } }).result;
    expect({ code, lines }).toEqual({ code: 1, lines: ['a'] });
    expect(stderr).toContain(`${path}, line 2 (byte 2): `);
    expect(stderr).toContain('maxTupleBytes');
  });

  test('a record that does not fit goes to `invalid`, or ends the run', async () => {
    const path = file('{"id":9007199254740993,"n":1,"extra":0}\n{"id":1,"n":"1"}\n');
    const plan = { paths: path, fields: { id: 'bigint', n: 'int32', constructor: 'string?' } };
    const good = { id: '9007199254740993n', n: 1, constructor: null };
    const message = expect.stringContaining('field "n" must be int32');
    const [taken, refused] = await Promise.all([run({ ...plan, invalid: true }).result, run(plan).result]);
    expect(taken.code).toBe(0);
    expect(new Set(taken.tuples)).toEqual(new Set([good, { path, offset: 40, text: '{"id":1,"n":"1"}', message }]));
    expect(refused).toMatchObject({ code: 1, tuples: [good], stderr: message });
    expect(refused.stderr).toContain(`${path}, line 2 (byte 40): `);
  });

  test('fromIterable gives every item up to one that does not fit', async () => {
    const { code, tuples, stderr } = await run({ count: 1_000, last: { n: 'x' } }).result;
    expect(new Set(tuples.map(({ n }) => n)).size).toBe(1_000);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('field "n" must be int32') });
  });
});

test.each([1, 2])('with retry and %i threads, a lost thread loses no line', async (threads) => {
  const expected = numbered(20_000);
  const { code, lines } = await launch({
    paths: [file(textOf(expected.slice(0, 5_000))), file(textOf(expected.slice(5_000)))],
    spout: { parallelism: 2, retry: { attempts: 3, backoffMs: 1 }, maxSpoutPending: 100 },
    death: { line: expected[15_000], marker: join(folder, `died-${threads}`) },
    options: { threads },
  }).result;
  expect(code).toBe(0);
  expect([...new Set(lines)]).toEqual(expected.sort());

  expect(existsSync(join(folder, `died-${threads}`))).toBe(true);
  // A task that had started over would repeat more.
  expect(lines.length).toBeLessThan(25_000);
});
