import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { MINUTES, tagsOf } from '../../examples/support/posts.js';

/** The lines that an example prints. Rejects unless it ends by itself, with exit code 0. */
async function run(example, threads) {
  const command = ['dist/cli.js', 'run', `examples/${example}.ts`, '--threads', String(threads)];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, command, {
    timeout: 25_000,
    killSignal: 'SIGKILL',
  });
  expect(stderr).not.toMatch(/warning/i);
  return stdout.trimEnd().split('\n');
}

function plainRanking(minute) {
  const minutes = [minute - 2, minute - 1, minute].filter((each) => each >= 0);
  const tags = minutes.flatMap((each) => [...tagsOf(each)]);
  const counts = [...new Set(tags)].sort().map((tag) => ({ tag, count: tags.filter((each) => each === tag).length }));
  const top = counts.sort((a, b) => b.count - a.count).slice(0, 3);
  return `minute ${minute}\t${top.map(({ tag, count }) => `${tag} ${count}`).join(', ')}`;
}

const rankings = Array.from({ length: MINUTES }, (_, minute) => plainRanking(minute));

describe.each([0, 1, 2])('on %i threads', (threads) => {
  test.concurrent('enrich prints each order once, after any retries or as a dead letter', async () => {
    const expected = Array.from({ length: 500 }, (_, index) => {
      const customer = index + 1;
      const country = ['Chile', 'Ghana', 'Japan', 'Norway'][customer % 4];
      return `${1000 + customer}\t${customer > 497 ? 'given up after 3 attempts: the directory answered 404' : country}`;
    });
    expect((await run('enrich', threads)).sort()).toEqual(expected);
  });

  test.concurrent('join matches within its window, and expires an order before its late payment', async () => {
    expect((await run('join', threads)).sort()).toEqual([
      '1\tkettle, paid with 2450 cents',
      '2\tunmatched order',
      '2\tunmatched payment',
      '3\trug, paid with 8900 cents',
      '4\tunmatched order',
    ]);
  });

  test.concurrent('top-n ranks each window as a plain count does', async () => {
    expect(await run('top-n', threads)).toEqual(rankings);
  });
});
