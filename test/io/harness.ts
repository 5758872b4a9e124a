// Drives one spout task by hand, as the engine would, on real files.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readlinkSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

export const folder = realpathSync(mkdtempSync(join(tmpdir(), 'waterspout-io-')));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

let fileCount = 0;

export function file(content) {
  const path = join(folder, `${fileCount++}.txt`);
  writeFileSync(path, content);
  return path;
}

export function fifo() {
  const path = join(folder, `${fileCount++}.fifo`);
  execFileSync('mkfifo', [path]);
  return path;
}

/** The descriptors that this process has on the tests' files. */
export function openFiles() {
  return readdirSync('/proc/self/fd').filter((descriptor) => {
    try {
      return readlinkSync(`/proc/self/fd/${descriptor}`).startsWith(folder);
    } catch {
      return false;
    }
  });
}

export function encode(text, encoding) {
  return encoding === 'utf-16be' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, encoding);
}

export async function openTask(definition, { subscribed = false, ...contextFields } = {}) {
  const stopping = new AbortController();
  const task = { tuples: [], ids: [], invalid: [], ended: false, error: undefined, checkpoint: undefined, stopping };
  const context = {
    taskIndex: 0,
    parallelism: 1,
    signal: stopping.signal,
    checkpoint: (position) => (task.checkpoint = position),
    ...contextFields,
  };
  const out = {
    emit(tuple, id) {
      task.tuples.push(tuple);
      task.ids.push(id);
      return [1];
    },
    to: (stream) => ({ emit: (tuple) => (subscribed ? [task[stream].push(tuple)] : []) }),
    end: (error) => Object.assign(task, { ended: true, error }),
  };
  const spout = await definition.open(context, out);
  return Object.assign(task, {
    spout,
    step: () => spout.nextTuple(out),
    async take(count) {
      while (!task.ended && task.tuples.length < count) {
        const waiting = task.step();
        if (waiting) await waiting;
      }
    },
    async finish() {
      await task.take(Infinity);
      await spout.close();
      return task;
    },
  });
}

export async function runTask(definition, options) {
  return (await openTask(definition, options)).finish();
}

export function runTasks(definition, parallelism) {
  return Promise.all(
    Array.from({ length: parallelism }, (_, taskIndex) => runTask(definition, { taskIndex, parallelism })),
  );
}

/** The lines of some tasks, in the order of their ids. It throws a task's error. */
export function linesOf(...tasks) {
  for (const { error } of tasks) if (error) throw error;
  return tasks
    .flatMap(({ tuples, ids }) => tuples.map(({ line }, index) => ({ line, id: ids[index] })))
    .sort((a, b) => a.id - b.id)
    .map(({ line }) => line);
}

export function numbered(count, from = 0) {
  return Array.from({ length: count }, (_, index) => `línea ${from + index}`);
}

export function textOf(lines) {
  return lines.map((line) => `${line}\n`).join('');
}
