import { appendFileSync, renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { AckedPrefix } from '../../src/io/acked-prefix.js';
import { jsonLines, lines } from '../../src/io/index.js';
import { encode, fifo, file, folder, linesOf, numbered, openTask, runTask, textOf } from './harness.js';

const retry = { attempts: 2 };

test('the acked prefix ends at the oldest pending id', async () => {
  const steps = fc.array(fc.record({ add: fc.boolean(), pick: fc.nat(50) }), { maxLength: 1_000, size: 'max' });
  await fc.assert(
    fc.property(steps, (given) => {
      const prefix = new AckedPrefix();
      const pending = [];
      let lastId = -1;
      for (const { add, pick } of given) {
        if (add || pending.length === 0) {
          lastId += pick + 1;
          pending.push(lastId);
          prefix.add(lastId);
        } else {
          const index = pick % pending.length;
          expect(prefix.ack(pending.splice(index, 1)[0])).toBe(index === 0);
        }
        expect(prefix.end).toBe(pending[0] ?? lastId + 1);
      }
    }),
    { seed: 3, numRuns: 50 },
  );
});

test('an id that is never acked does not make it grow', () => {
  const prefix = new AckedPrefix();
  prefix.add(0);
  for (let id = 1; id < 10_000; id++) {
    prefix.add(id);
    prefix.ack(id);
  }
  expect(prefix.end).toBe(0);
  expect(prefix.size).toBeLessThan(100);
});

test('a new task goes on from the oldest line that was not acked', async () => {
  const scenario = fc.record({
    counts: fc.array(fc.nat(600), { minLength: 1, maxLength: 4 }),
    encoding: fc.constantFrom('utf-8', 'utf-16le'),
    parallelism: fc.integer({ min: 1, max: 3 }),
    deaths: fc.array(fc.record({ sent: fc.nat(300), unacked: fc.array(fc.nat(300), { maxLength: 2 }) })),
  });
  await fc.assert(
    fc.property(scenario, async ({ counts, encoding, parallelism, deaths }) => {
      const paths = counts.map((count, index) =>
        file(encode(`\ufeff${textOf(numbered(count, index * 1e3))}`, encoding)),
      );
      const definition = lines(paths, { encoding, retry });
      let left = linesOf(await runTask(definition, { parallelism }));
      let restored: unknown;
      for (const { sent, unacked } of deaths) {
        const task = await openTask(definition, { parallelism, restored });
        await task.take(sent);
        expect(linesOf(task)).toEqual(left.slice(0, sent));
        for (const id of task.ids.filter((_, index) => !unacked.includes(index)).reverse()) task.spout.ack(id);
        await task.spout.close();
        left = left.slice(Math.min(sent, ...unacked));
        restored = task.checkpoint ?? restored;
      }
      expect(linesOf(await runTask(definition, { parallelism, restored }))).toEqual(left);
    }),
    { seed: 4, numRuns: 50 },
  );
});

test('a file that cannot be entered midway is read again from its start', async () => {
  const definition = lines([file('a\n'), file('b\nc\nd\n')], { encoding: 'iso-2022-jp', retry });
  const task = await runTask(definition);
  for (const id of task.ids.slice(0, 3)) task.spout.ack(id);
  expect(linesOf(await runTask(definition, { restored: task.checkpoint }))).toEqual(['b', 'c', 'd']);
});

test('they are restartable only with retry, and only on regular files', async () => {
  const path = file('');
  expect(lines(path, { retry })).toMatchObject({ restartable: true, retry });
  expect(jsonLines(path, {}, { retry }).restartable).toBe(true);
  expect(lines([path, fifo()], { retry }).restartable).toBe(false);
  expect(lines('-', { retry }).restartable).toBe(false);
  expect(lines(path).restartable).toBe(false);
  expect((await runTask(lines(path))).spout.ack).toBeUndefined();
});

test('a path that becomes a pipe after it was taken for a file is refused', async () => {
  const path = join(folder, 'late');
  const definition = lines(path, { retry });
  renameSync(fifo(), path);
  await expect(openTask(definition)).rejects.toThrow('became a pipe');
});

const CHANGES = [
  ['truncated', (path) => truncateSync(path, 0)],
  ['replaced', (path) => renameSync(file(textOf(numbered(500_000, 7))), path)],
];

test.for(CHANGES)('a new task refuses to go on in a file that was %s', async ([, change]) => {
  const path = file(textOf(numbered(100)));
  const task = await runTask(lines(path, { retry }));
  for (const id of task.ids.slice(0, 50)) task.spout.ack(id);
  change(path);
  await expect(openTask(lines(path, { retry }), { restored: task.checkpoint })).rejects.toThrow(
    'truncated or replaced',
  );
});

test.for(CHANGES)('a file that is %s before its turn ends the run', async ([, change]) => {
  const path = file('a\n');
  const task = await openTask(lines(path));
  change(path);
  await task.finish();
  expect(task.tuples).toEqual([]);
  expect(task.error.message).toBe(`cannot read ${path}: it was truncated or replaced during the run`);
});

test('so does one that is truncated while it is read, but not one that is rotated and grows', async () => {
  const [cut, rotated] = [1, 2].map(() => file(textOf(numbered(200_000))));
  const tasks = await Promise.all([cut, rotated].map((path) => openTask(lines(path))));
  for (const task of tasks) await task.take(1);
  truncateSync(cut, 0);
  appendFileSync(rotated, 'more\n');
  renameSync(file('new\n'), rotated);
  for (const task of tasks) await task.finish();
  expect(tasks[0].error.message).toContain('truncated or replaced');
  expect(linesOf(tasks[1])).toHaveLength(200_001);
});
