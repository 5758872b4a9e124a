import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf, project, ROOT, shell, waterspoutRun } from './processes.js';

const EXAMPLE = join(ROOT, 'examples/word-count.ts');

const word = fc.string({ unit: fc.constantFrom(...'abcé語😀"%'), minLength: 1, maxLength: 5 });
const line = fc.array(fc.tuple(word, fc.constantFrom(' ', '  ', '\t')), { maxLength: 12 });
const TEXT = (await fc.sample(line, { seed: 1, numRuns: 20_000 })).map((words) => words.flat().join('')).join('\n');

async function countsByCoreutils(path) {
  const { stdout } = await shell(`export LC_ALL=C; tr -s ' \\t' '\\n' < "$1" | grep -a . | sort | uniq -c`, path);
  return linesOf(stdout)
    .map((counted) => counted.trim().replace(' ', '\t'))
    .sort();
}

async function expectCountsOf(path, ended) {
  const { code, stdout, stderr } = await ended;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).not.toBe('');
  expect(linesOf(stdout).sort()).toEqual(await countsByCoreutils(path));
}

test.each([0, 1, 2])('counts match tr | sort | uniq -c on %i threads', async (threads) => {
  const book = project({ 'book.txt': TEXT })('book.txt');
  await expectCountsOf(book, waterspoutRun(EXAMPLE, book, '--threads', threads).ended);
});

test('it counts a pipe', async () => {
  const book = project({ 'book.txt': TEXT })('book.txt');
  await expectCountsOf(book, shell('cat "$2" | run "$1" - --threads 2', EXAMPLE, book));
});

test('with no file, it counts its sample', async () => {
  await expectCountsOf(join(ROOT, 'examples/sample.txt'), waterspoutRun(EXAMPLE).ended);
});

test('a missing file is named, with no stack', async () => {
  const { code, stdout, stderr } = await waterspoutRun(EXAMPLE, 'no-such-book.txt').ended;
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(linesOf(stderr)).toEqual([expect.stringContaining('no-such-book.txt')]);
});

test.each([0, 2])('Ctrl-C counts what an open standard input has given (%i threads)', async (threads) => {
  const run = waterspoutRun(EXAMPLE, '-', '--threads', threads);
  // More than a pipe holds, so the write ends only once the spout is reading.
  await new Promise((resolve) => run.child.stdin.write('again\n'.repeat(200_000), resolve));
  run.child.kill('SIGINT');
  expect(await run.ended).toMatchObject({ code: 130, stdout: expect.stringMatching(/^\d+\tagain\n$/) });
});
