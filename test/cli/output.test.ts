import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { LineBuffer } from '../../src/supervisor/output-lines.js';
import { fixture, lastNumberIn, linesOf, node, project, shell, waterspoutRun } from './processes.js';

test('a line buffer gives back exactly what it was given, cut only after the last newline', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a\né😀') });
  const step = fc.oneof(text, fc.uint8Array({ min: 9, max: 11 }), fc.constant(null));
  const property = fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
    const buffer = new LineBuffer();
    let held = Buffer.alloc(0);
    for (const step of steps) {
      if (step === null) {
        const end = held.lastIndexOf('\n') + 1;
        expect(Buffer.from(buffer.takeLines())).toEqual(held.subarray(0, end));
        held = held.subarray(end);
        continue;
      }
      if (typeof step === 'string') buffer.addText(step);
      else buffer.addBytes(step);
      held = Buffer.concat([held, Buffer.from(step)]);
    }
    expect(Buffer.from(buffer.takeAll())).toEqual(held);
  });
  await fc.assert(property, { seed: 1 });
});

test('a line buffer lets go of an unfinished line past 1 MiB', () => {
  const buffer = new LineBuffer();
  buffer.addText('x'.repeat(2 ** 20));
  expect(buffer.takeLines().byteLength).toBe(0);
  buffer.addText('x');
  expect(buffer.takeLines().byteLength).toBe(2 ** 20 + 1);
});

test.each([0, 1])('every manner of printing arrives, in order across both streams (%i threads)', async (threads) => {
  const { code, stdout } = await shell('run "$1" --threads $2 2>&1', fixture('printing.mjs'), threads);
  expect(stdout).toBe('100%s\n5% { a: [ 1 ] }\nto stderr\ngroup\n  inside\né\nhi\nno newline');
  expect(code).toBe(0);
});

test.each([0, 2])('a million lines wait for a stalled reader, then arrive whole (%i threads)', async (threads) => {
  const tasks = Math.max(threads, 1);
  const linesPerTask = 1_000_000 / tasks;
  const note = project({})('reached');
  const run = waterspoutRun(fixture('flood.mjs'), linesPerTask, note, '--threads', threads);
  run.child.stdout.pause();
  await vi.waitUntil(() => existsSync(`${note}0`), { timeout: 20_000 });
  await setTimeout(1000);
  expect(lastNumberIn(`${note}0`)).toBeLessThan(100_000);

  run.child.stdout.resume();
  const { code, stdout } = await run.ended;
  const seen = new Array(tasks).fill(0);
  const misplaced = linesOf(stdout).find((line) => line !== `task ${line[5]} línea ${seen[line[5]]++}`);
  expect({ code, misplaced, seen }).toEqual({ code: 0, misplaced: undefined, seen: seen.map(() => linesPerTask) });
});

test.each([0, 2])('| head ends an endless run quietly, and its tasks close (%i threads)', async (threads) => {
  const ended = await shell('run "$1" print --threads $2 | head -n 2', fixture('endless.mjs'), threads);
  expect(ended).toMatchObject({ code: 0, stdout: 'result 0\nresult 1\n', stderr: 'running\nclosed\n' });
});

test.each([0, 1])('| head ends a task that never stops printing (%i threads)', async (threads) => {
  const ended = await shell('run "$1" Infinity --threads $2 | head -n 1', fixture('flood.mjs'), threads);
  expect(ended).toMatchObject({ code: 0, stdout: 'task 0 línea 0\n', stderr: '' });
});

test.runIf(existsSync('/dev/full')).each([0, 1])('a full disk is a failure (%i threads)', async (threads) => {
  const ended = await shell('run "$1" 3 --threads $2 > /dev/full', fixture('flood.mjs'), threads);
  expect(ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/could not be written.*ENOSPC/) });
});

test("a host application's closed standard output neither crashes it nor holds its threads", async () => {
  const host = node([fixture('host.mjs'), '200000'], { env: { ...process.env, TOPOLOGY: fixture('flood.mjs') } });
  host.child.stdout.destroy();
  expect(await host.ended).toMatchObject({ code: 0, stderr: 'done\n' });
});
