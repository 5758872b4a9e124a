import { appendFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlockCutter } from '../../src/io/block-cutter.js';
import { Encoding } from '../../src/io/encoding.js';
import { lines } from '../../src/io/index.js';
import { LineCursor } from '../../src/io/line-cursor.js';
import { encode, file, linesOf, numbered, openFiles, openTask, runTasks, textOf } from './harness.js';

// In UTF-16, U+0A41 beside U+4100 has the bytes of a line feed across two units, and U+010A has its low byte.
const character = fc.constantFrom('a', ' ', 'é', '—', '😀', '\u0a41', '\u4100', '\u010a', '\ufeff', '\r.');
const line = fc.oneof(
  { weight: 9, arbitrary: fc.string({ unit: character, maxLength: 30 }) },
  { weight: 1, arbitrary: fc.tuple(character, fc.nat(3000)).map(([unit, count]) => unit.repeat(count)) },
);
const document = fc
  .record({
    texts: fc.array(line, { maxLength: 60, size: 'max' }),
    encoding: fc.constantFrom('utf-8', 'utf-16le', 'utf-16be'),
    ending: fc.constantFrom('\n', '\r\n'),
    marked: fc.boolean(),
    terminated: fc.boolean(),
  })
  .map(({ texts, encoding, ending, marked, terminated }) => {
    const mark = marked || texts[0]?.startsWith('\ufeff') ? '\ufeff' : '';
    const stored = texts.map((text, index) => {
      const bare = index === texts.length - 1 && !terminated && text !== '';
      return encode((index === 0 ? mark : '') + text + (bare ? '' : ending), encoding);
    });
    const offsets = stored.map((_, index) => Buffer.concat(stored.slice(0, index)).length);
    return { texts, offsets, encoding, bytes: Buffer.concat(stored) };
  })
  // One line with a CR in it and no ending is refused.
  .filter(({ texts }) => texts.length !== 1 || !texts[0].includes('\r'));

function readStripe(bytes, stripe, format, chunkBytes) {
  const cutter = new BlockCutter(stripe, format);
  const blocks = [];
  for (let offset = cutter.readFrom; offset < bytes.length && !cutter.done; offset += chunkBytes) {
    blocks.push(...cutter.push(bytes.subarray(offset, offset + chunkBytes)));
  }
  const cursor = new LineCursor(format);
  const found = [];
  for (const block of [...blocks, ...cutter.flush()]) {
    cursor.load(block);
    for (let text = cursor.next(); text !== undefined; text = cursor.next()) found.push([cursor.offset, text]);
  }
  return found;
}

test('any stripes, read in any chunks, give each line once with its offset', async () => {
  const widths = fc.array(fc.integer({ min: 1, max: 40 }), { maxLength: 40, size: 'max' });
  await fc.assert(
    fc.property(document, widths, fc.integer({ min: 1, max: 2000 }), (given, widthsInUnits, chunkBytes) => {
      const format = { encoding: new Encoding(given.encoding), maxLineBytes: 100_000 };
      let start = 0;
      const found = [...widthsInUnits, Infinity].flatMap((units) => {
        const stripe = { start, end: start + units * format.encoding.unitBytes };
        start = stripe.end;
        return readStripe(given.bytes, stripe, format, chunkBytes);
      });
      expect(found).toEqual(given.texts.map((text, index) => [given.offsets[index], text]));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('any number of tasks give each line of each file once', async () => {
  await fc.assert(
    fc.property(
      document,
      fc.integer({ min: 1, max: 3 }),
      fc.integer({ min: 1, max: 7 }),
      async (given, copies, count) => {
        const paths = Array(copies).fill(file(given.bytes));
        const tasks = await runTasks(lines(paths, { encoding: given.encoding }), count);
        expect(linesOf(...tasks)).toEqual(paths.flatMap(() => given.texts));
      },
    ),
    { seed: 2, numRuns: 60 },
  );
});

test.each([
  ['a small file', [2_000]],
  ['a large file', [400_000]],
  ['a large file among small ones', [10, 100_000, 0, 300]],
  ['every third file large', Array.from({ length: 120 }, (_, index) => (index % 3 === 0 ? 500 : 1))],
])('three tasks share %s evenly', async (_, counts) => {
  const tasks = await runTasks(lines(counts.map((count) => file(textOf(numbered(count, 1e6))))), 3);
  const total = counts.reduce((sum, count) => sum + count);
  expect(new Set(tasks.flatMap(({ ids }) => ids)).size).toBe(total);
  for (const { tuples } of tasks) expect(Math.abs(tuples.length / (total / 3) - 1)).toBeLessThan(0.15);
});

test.each([0, 3_000])('a file of %i lines that grows while its tasks open loses and doubles none', async (count) => {
  const path = file(textOf(numbered(count)));
  const tasks = [];
  for (const taskIndex of [1, 0, 2]) {
    tasks.push(await openTask(lines(path), { taskIndex, parallelism: 3 }));
    appendFileSync(path, textOf(numbered(1_000, count + (tasks.length - 1) * 1_000)));
  }
  for (const task of tasks) await task.finish();
  expect(linesOf(...tasks)).toEqual(numbered(count + 3_000));
});

test('thousands of files take one descriptor at a time', async () => {
  const expected = numbered(2_000);
  const task = await openTask(lines(expected.map(file)));
  for (let count = 1; count < expected.length; count += 97) {
    await task.take(count);
    expect(openFiles().length).toBeLessThanOrEqual(1);
  }
  expect(linesOf(await task.finish())).toEqual(expected);
});

test('a file that reports no size is read by one task', async () => {
  const tasks = await runTasks(lines(['/proc/self/limits']), 3);
  expect(tasks.filter(({ tuples }) => tuples.length > 0)).toHaveLength(1);
  expect(linesOf(...tasks)[0]).toMatch(/^Limit/);
});

test('an encoding with shift states is read by one task', async () => {
  const stored = Buffer.from('\x1b$B$"$$\x1b(B x\n'.repeat(1_000), 'latin1');
  const tasks = await runTasks(lines(file(stored), { encoding: 'iso-2022-jp' }), 3);
  expect(tasks.map(({ tuples }) => tuples.length)).toEqual([1_000, 0, 0]);
  expect(new Set(linesOf(...tasks))).toEqual(new Set(['あい x']));
});
