import { chmodSync, closeSync, createWriteStream, openSync, rmSync, truncateSync, writeSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { lines } from '../../src/io/index.js';
import { liveHeapBytes } from '../support/resources.mjs';
import {
  encode,
  fifo,
  file,
  folder,
  linesOf,
  numbered,
  openFiles,
  openTask,
  runTask,
  runTasks,
  textOf,
} from './harness.js';

const latin1 = (text) => Buffer.from(text, 'latin1');

test.each([
  ['nothing', '', 'utf-8', []],
  ['only a byte-order mark', '\ufeff', 'utf-8', []],
  ['blank lines', '\n\r\na\n\n', 'utf-8', ['', '', 'a', '']],
  ['a carriage return within a line', 'a\rb\n', 'utf-8', ['a\rb']],
  ['windows-1252', latin1('\x80 caf\xe9\r\n\x93'), 'latin1', ['€ café', '“']],
  ['Shift JIS', latin1('\x82\xa0\n\x95\x5c'), 'shift_jis', ['あ', '表']],
])('reads %s', async (_, stored, encoding, expected) => {
  expect(linesOf(await runTask(lines(file(stored), { encoding })))).toEqual(expected);
});

describe('before any tuple, it refuses', () => {
  test.each([
    [[], "there are no files to read. Give a path, or '-' for standard input"],
    [[join(folder, 'none')], `cannot read ${join(folder, 'none')}: no such file or directory (ENOENT)`],
    [[file('fine'), folder], `cannot read ${folder}: it is a folder. Give the files in it instead`],
  ])('the paths %#', async (paths, message) => {
    await expect(openTask(lines(paths))).rejects.toMatchObject({ code: 'INVALID_OPTION', message });
  });

  test('a file that it may not read', async () => {
    const path = file('secret');
    chmodSync(folder, 0o755);
    chmodSync(path, 0);
    const user = process.geteuid();
    // Permissions do not bind root.
    process.seteuid(user || 65534);
    try {
      await expect(openTask(lines(path))).rejects.toThrow(`cannot read ${path}: permission denied (EACCES)`);
    } finally {
      process.seteuid(user);
    }
  });

  test.each([
    [undefined, {}, /paths must be a string/],
    [['-', '/dev/stdin'], {}, /only once/],
    ['a', { encoding: 'utf-9' }, /encoding must be .*'utf-9'/],
    ['a', { maxLineBytes: 0 }, /maxLineBytes must be/],
  ])('the arguments %j, %j', (paths, options, message) => {
    expect(() => lines(paths, options)).toThrow(message);
  });
});

describe('an error has the path, the place and the cause', () => {
  const before = numbered(5_000);
  const badText = Buffer.concat([Buffer.from(textOf(before)), latin1('caf\xe9\nmore\n')]);
  const place = `line 5001 (byte ${Buffer.byteLength(textOf(before))}): the text is not valid utf-8`;

  test('after every line before it', async () => {
    const path = file(badText);
    const { tuples, error } = await runTask(lines([file('first\n'), path]));
    expect(tuples.map(({ line }) => line)).toEqual(['first', ...before]);
    expect(error.message).toContain(`${path}, ${place}`);
  });

  test('in a split file', async () => {
    const errors = (await runTasks(lines(file(badText)), 4)).flatMap(({ error }) => error ?? []);
    expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining(place)]);
  });

  test('in a pipe', async () => {
    const path = fifo();
    const [{ error }] = await Promise.all([runTask(lines([file('first\n'), path])), writeFile(path, badText)]);
    expect(error.message).toContain(`${path}, ${place}`);
  });

  test.each([
    ['utf-8', latin1('a\n\xe2\x80'), 2],
    ['utf-16le', latin1('a\0\n\0b'), 4],
    ['utf-16be', encode('a\n\ud83d', 'utf-16be'), 4],
    ['shift_jis', latin1('a\n\x82'), 2],
    ['iso-2022-jp', latin1('a\n\x1b$B$'), 2],
  ])('for %s that ends inside a character', async (encoding, stored, offset) => {
    const { error } = await runTask(lines(file(stored), { encoding }));
    expect(error.message).toContain(`line 2 (byte ${offset}): the text is not valid ${encoding}`);
  });

  test.each([10, 5_000, 600_000])('for a line one byte past a limit of %i', async (maxLineBytes) => {
    const longest = 'x'.repeat(maxLineBytes);
    const { tuples, error } = await runTask(lines(file(`\ufeff${longest}\r\n${longest}y\n`), { maxLineBytes }));
    expect(tuples).toEqual([{ line: longest }]);
    expect(error.code).toBe('TOO_LARGE');
    expect(error.message).toContain(`line 2 (byte ${maxLineBytes + 5}): the line is longer than maxLineBytes`);
  });

  test('for a line that is far too long to read', async () => {
    const sparse = file('a\n');
    truncateSync(sparse, 100 * 2 ** 30);
    const { error } = await runTask(lines(sparse));
    expect(error.message).toContain('line 2 (byte 2): the line is longer than maxLineBytes (16777216)');
  });

  test('for a file that has gone since the start', async () => {
    const path = file('a');
    const task = await openTask(lines(path));
    rmSync(path);
    expect((await task.finish()).error.message).toBe(`cannot read ${path}: no such file or directory (ENOENT)`);
  });
});

describe('a FIFO', () => {
  test('is read by one task', async () => {
    const path = fifo();
    const expected = numbered(30_000);
    const [tasks] = await Promise.all([
      runTasks(lines(path, { encoding: 'utf-16be' }), 3),
      writeFile(path, encode(textOf(expected), 'utf-16be')),
    ]);
    expect(linesOf(tasks[0])).toEqual(expected);
    expect(linesOf(tasks[1], tasks[2])).toEqual([]);
  });

  test('gives a line as soon as it is whole', async () => {
    const path = fifo();
    const task = await openTask(lines(path));
    const writer = createWriteStream(path);
    writer.write('one\ntw');
    await task.take(1);
    writer.end('o');
    expect(linesOf(await task.finish())).toEqual(['one', 'two']);
  });

  test.each(['utf-8', 'utf-16le'])('in %s loses and cuts no line between one task and the next', async (encoding) => {
    const path = fifo();
    const expected = numbered(2_000);
    const keeper = openSync(path, 'r+');
    writeSync(keeper, encode(textOf(expected), encoding));
    const first = await openTask(lines(path, { encoding }));
    await first.take(30);
    await first.spout.deactivate?.();
    await first.spout.close();
    expect(first.tuples.length).toBeLessThan(1_000);
    writeSync(keeper, encode('last\n', encoding));
    const second = await openTask(lines(path, { encoding }));
    await second.take(1);
    closeSync(keeper);
    expect([...linesOf(first), ...linesOf(await second.finish())]).toEqual([...expected, 'last']);
  });

  test('is not read during a pause, and goes on after it', async () => {
    const path = fifo();
    const writer = openSync(path, 'r+');
    const task = await openTask(lines(path));
    writeSync(writer, 'one\ntw');
    await task.take(1);
    const waiting = task.step();
    await task.spout.deactivate();
    await waiting;
    writeSync(writer, 'o\nthree');
    task.spout.activate();
    await task.take(2);
    closeSync(writer);
    expect(linesOf(await task.finish())).toEqual(['one', 'two', 'three']);
  });

  test('is read in small pieces while its lines go slowly', async () => {
    let nowMs = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
    onTestFinished(() => clock.mockRestore());
    const path = fifo();
    const writer = openSync(path, 'r+');
    writeSync(writer, textOf(numbered(2_000)));
    const task = await openTask(lines(path));
    for (let count = 1; count <= 500; count++, nowMs += 100) await task.take(count);
    await task.spout.deactivate();
    await task.spout.close();
    closeSync(writer);
    expect(task.tuples.length).toBeLessThan(510);
  });

  test.each([
    ['close', (task) => task.spout.close()],
    ['the signal', (task) => task.stopping.abort()],
  ])('with no writer is released by %s', async (_, stop) => {
    await vi.waitFor(() => expect(openFiles()).toEqual([]), 10_000);
    const task = await openTask(lines(fifo()));
    const waiting = task.step();
    // The event loop watches a duplicate.
    await vi.waitFor(() => expect(openFiles()).toHaveLength(2), 10_000);
    await stop(task);
    await waiting;
    expect(openFiles()).toEqual([]);
    expect(task.ended).toBe(false);
  });
});

test('close releases a file that is half read', async () => {
  const task = await openTask(lines(file('line\n'.repeat(1_000_000))));
  await task.take(10);
  expect(openFiles()).toHaveLength(1);
  await task.spout.close();
  expect(openFiles()).toEqual([]);
});

test('it makes a promise for a block, not for a line', async () => {
  const task = await openTask(lines(file(textOf(numbered(50_000)))));
  let promises = 0;
  while (!task.ended) {
    const waiting = task.step();
    if (waiting) promises += await waiting.then(() => 1);
  }
  expect(task.tuples).toHaveLength(50_000);
  expect(promises).toBeLessThan(20);
});

test.each(['-', '—'])('a kept line with %j pins at most 1 KiB', async (dash) => {
  const task = await runTask(lines(file(`${dash}${'x'.repeat(69)}\n`.repeat(200_000))));
  const kept = task.tuples.flatMap(({ line }, index) => (index % 40 === 0 ? line : []));
  task.tuples.length = 0;
  const keptCount = kept.length;
  const withLines = liveHeapBytes();
  kept.fill('');
  const bytesPerLine = (withLines - liveHeapBytes()) / keptCount;
  expect(bytesPerLine).toBeGreaterThan(70);
  expect(bytesPerLine).toBeLessThan(1024 + 2 * 70);
});

test('a file of many reads keeps every line and its offset, whatever their lengths and scripts', async () => {
  const scripts = ['plain ', 'é', '\ufeffя', '水🌊'];
  const lengthOf = (index) => (index % 9000 === 8999 ? 150_000 : index % 40);
  const texts = Array.from(
    { length: 40_000 },
    (_, index) => index + scripts[(index >> 11) % 4].repeat(lengthOf(index)),
  );
  const { tuples, ids } = await runTask(lines(file(texts.join('\n'))));
  let offset = 0;
  const wrong = texts.findIndex((text, index) => {
    const start = offset;
    offset += Buffer.byteLength(text) + 1;
    return tuples[index].line !== text || ids[index] !== start;
  });
  expect([tuples.length, wrong]).toEqual([texts.length, -1]);
});

test.each(['utf-8', 'utf-16be'])('a file in %s whose lines end in CR alone is refused', async (encoding) => {
  const { tuples, error } = await runTask(lines(file(encode('a\rb\r', encoding)), { encoding }));
  expect([tuples, error.message]).toEqual([[], expect.stringContaining('line 1 (byte 0): its lines end in CR alone')]);
  expect(linesOf(await runTask(lines(file(encode('a\rb\nc\rd', encoding)), { encoding })))).toEqual(['a\rb', 'c\rd']);
});
