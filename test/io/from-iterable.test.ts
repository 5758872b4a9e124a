import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { fromIterable } from '../../src/io/index.js';
import { openTask, runTask } from './harness.js';

const fields = { n: 'number' };

test('a sync iterable takes no promises', async () => {
  const task = await openTask(fromIterable(fields, () => [{ n: 5 }, { n: 6 }]));
  expect([task.step(), task.step(), task.step()]).toEqual([undefined, undefined, undefined]);
  expect(task).toMatchObject({ tuples: [{ n: 5 }, { n: 6 }], ids: [0, 1], ended: true, error: undefined });
});

async function* asAsync(items) {
  yield* items;
}

describe.each([
  ['sync', (items) => items],
  ['async', asAsync],
])('a %s generator', (_, wrap) => {
  function* failing(thrown) {
    yield { n: 1 };
    throw thrown;
  }

  test('ends the run with its own error', async () => {
    const error = new RangeError('mine');
    const task = await runTask(fromIterable(fields, () => wrap(failing(error))));
    expect(task.tuples).toEqual([{ n: 1 }]);
    expect(task.error).toBe(error);
  });

  test('that throws undefined still fails', async () => {
    const task = await runTask(fromIterable(fields, () => wrap(failing(undefined))));
    expect(task.error.message).toBe("fromIterable's source threw undefined");
  });

  test('cleans up on a stop', async () => {
    const cleanUp = vi.fn();
    function* endless() {
      try {
        for (;;) yield { n: 1 };
      } finally {
        cleanUp();
      }
    }
    const task = await openTask(fromIterable(fields, () => wrap(endless())));
    await task.take(3);
    await task.spout.close();
    expect(cleanUp).toHaveBeenCalledOnce();
  });
});

test('a stop does not wait for an item, and drops one that comes late', async () => {
  let deliver: (step: unknown) => void;
  const iterator = {
    next: () => new Promise((resolve) => (deliver = resolve)),
    return: vi.fn(() => new Promise(() => {})),
  };
  const task = await openTask(fromIterable(fields, () => ({ [Symbol.asyncIterator]: () => iterator })));
  const waiting = task.step();
  await task.spout.close();
  expect(iterator.return).toHaveBeenCalledOnce();
  deliver({ value: { n: 1 } });
  await waiting;
  expect(task.tuples).toEqual([]);
});

test('being aborted by its signal is no failure', async () => {
  const task = await openTask(
    fromIterable(fields, async function* ({ signal }) {
      yield await delay(60_000, { n: 1 }, { signal });
    }),
  );
  const waiting = task.step();
  task.stopping.abort();
  await waiting;
  expect(task.error).toBeUndefined();
});

test('it says what it takes', async () => {
  expect(() => fromIterable(fields, [{ n: 1 }])).toThrow('takes a function');
  await expect(openTask(fromIterable(fields, async () => []))).rejects.toThrow('must return an iterable');
});
