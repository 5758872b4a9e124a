import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { lines } from '../../src/io/index.js';
import { encode, fifo, file, linesOf, numbered, openTask, runTask, textOf } from './harness.js';

test('a task that is handed over to repeats no line and skips none, and a later death loses none that was pending', async () => {
  const scenario = fc.record({
    counts: fc.array(fc.nat(400), { minLength: 1, maxLength: 3 }),
    encoding: fc.constantFrom('utf-8', 'utf-16le'),
    parallelism: fc.integer({ min: 1, max: 3 }),
    moves: fc.array(fc.oneof(fc.constant(0), fc.nat(200)), { minLength: 1, maxLength: 4 }),
    acked: fc.nat(500),
  });
  const property = fc.property(scenario, async ({ counts, encoding, parallelism, moves, acked }) => {
    const paths = counts.map((count, index) => file(encode(`\ufeff${textOf(numbered(count, index * 1e3))}`, encoding)));
    const definition = lines(paths, { encoding, retry: { attempts: 2 } });
    const all = linesOf(await runTask(definition, { parallelism }));
    const tasks = [];
    let restored: unknown;
    for (const sent of moves) {
      tasks.push(await openTask(definition, { parallelism, restored }));
      await tasks.at(-1).take(sent);
      restored = structuredClone(tasks.at(-1).spout.handOver());
      await tasks.at(-1).spout.close();
    }
    const last = await runTask(definition, { parallelism, restored });
    expect([...tasks, last].flatMap((task) => linesOf(task))).toEqual(all);
    for (const id of [...tasks, last].flatMap(({ ids }) => ids).slice(0, acked)) last.spout.ack(id);
    expect(linesOf(await runTask(definition, { parallelism, restored: last.checkpoint }))).toEqual(all.slice(acked));
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
});

test('so it is with a file that must be read from its start', async () => {
  const text = Array.from({ length: 9 }, (_, n) => `line ${n}`);
  const definition = lines(file(textOf(text)), { encoding: 'iso-2022-jp' });
  const first = await openTask(definition);
  await first.take(4);
  const restored = first.spout.handOver();
  await first.spout.close();
  expect(linesOf(await runTask(definition, { restored }))).toEqual(text.slice(4));
});

test('a task with a pipe among its paths cannot move', async () => {
  const { spout } = await openTask(lines([file('a\n'), fifo()]));
  expect(spout.handOver).toBeUndefined();
  await spout.close();
});
