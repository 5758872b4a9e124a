import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadAddon } from '../../src/link/addon.js';
import { RECORD_LENGTH_BEFORE, RECORD_TAG_BEFORE } from '../../src/link/addon-types.js';
import { collectAndFinalize, threadsAndDescriptors } from '../support/resources.mjs';
import { drain, makeRing, send, whenever } from './addon-helpers.mjs';

const addon = loadAddon();
const { RingReader, RingWriter, Waiter, formatRing, ringMemoryBytes } = addon;

const startThread = (role, data = {}) =>
  new Worker(new URL('addon-thread.mjs', import.meta.url), { workerData: { role, ...data } });

function openRing(shape = {}) {
  const memory = makeRing(addon, shape);
  return { memory, writer: new RingWriter(memory), reader: new RingReader(memory, 0) };
}

function openWaiter(...ends) {
  const onWake = vi.fn();
  const waiter = new Waiter(onWake);
  onTestFinished(() => waiter.close());
  for (const end of ends) waiter.watch(end);
  return { waiter, onWake };
}

function headerAt(memory, offset) {
  const words = new Int32Array(memory.buffer);
  return { length: words[(offset - RECORD_LENGTH_BEFORE) / 4], tag: words[(offset - RECORD_TAG_BEFORE) / 4] };
}

async function turnLoop() {
  await nextTurn();
  await nextTurn();
}

describe('on one thread', () => {
  test('C++ puts the length and tag where TypeScript looks for them', () => {
    const { memory, writer, reader } = openRing();
    const headers = [
      { length: 0, tag: -(2 ** 31) },
      { length: 13, tag: 2 ** 31 - 1 },
      { length: writer.maxRecordBytes, tag: -1 },
    ];
    const offsets = headers.map(({ length, tag }) => writer.tryClaim(length, tag));
    writer.publish();
    expect(drain(reader)).toEqual(offsets);
    expect(offsets.map((offset) => offset % 8)).toEqual([0, 0, 0]);
    expect(offsets.map((offset) => headerAt(memory, offset))).toEqual(headers);
  });

  test('a park is answered once, and not at all after unpark or close', async () => {
    for (const [withdraw, wakes] of [
      [null, 1],
      ['unpark', 0],
      ['close', 0],
    ]) {
      const { writer, reader } = openRing();
      const { waiter, onWake } = openWaiter(reader);
      expect(waiter.tryPark()).toBe(true);
      send(writer);
      if (withdraw) waiter[withdraw]();
      await turnLoop();
      send(writer);
      await turnLoop();
      expect(onWake).toHaveBeenCalledTimes(wakes);
    }
  });

  test("a follower is woken by its leader's release", async () => {
    const { memory, writer, reader } = openRing({ follows: [[], [0]] });
    const follower = new RingReader(memory, 1);
    const { waiter, onWake } = openWaiter(follower);
    send(writer);
    expect([waiter.spin(10), waiter.tryPark()]).toEqual([false, true]);
    const offsets = drain(reader);
    await turnLoop();
    expect(onWake).toHaveBeenCalledOnce();
    expect([waiter.spin(0), waiter.tryPark()]).toEqual([true, false]);
    expect(drain(follower)).toEqual(offsets);
  });

  test('an end can be collected while it is watched, or afterwards', async () => {
    const memory = makeRing(addon, { follows: [[], []] });
    const { waiter } = openWaiter();
    const dropped = [0, 1].map((index) => {
      const reader = new RingReader(memory, index);
      waiter.watch(reader);
      if (index === 1) waiter.unwatch(reader);
      return new WeakRef(reader);
    });
    waiter.tryPark();
    await collectAndFinalize();
    expect(dropped.map((reader) => reader.deref())).toEqual([undefined, undefined]);
    send(new RingWriter(memory));
    expect(waiter.spin(0)).toBe(false);
    expect(drain(new RingReader(memory, 0))).toHaveLength(1);
  });

  test('a parked waiter, and a method kept on its own, are not collected', async () => {
    const { writer, reader } = openRing();
    const { tryClaim } = openRing().writer;
    const woken = new Promise((resolve) => {
      const waiter = new Waiter(() => resolve(waiter.close()));
      waiter.watch(reader);
      waiter.tryPark();
    });
    await collectAndFinalize();
    send(writer);
    await woken;
    expect(drain(reader)).toHaveLength(1);
    expect(tryClaim(0, 0)).toBeGreaterThan(0);
  });

  test('a closed waiter is collected', async () => {
    const waiter = new WeakRef(new Waiter(() => {}));
    waiter.deref().close();
    await collectAndFinalize();
    expect(waiter.deref()).toBeUndefined();
  });

  test('onWake runs in the asynchronous context that made its waiter, even after a collection', async () => {
    const storage = new AsyncLocalStorage();
    const { writer, reader } = openRing();
    const woken = storage.run('maker', () => {
      return new Promise((resolve) => {
        const waiter = new Waiter(() => {
          resolve(storage.getStore());
          waiter.close();
        });
        waiter.watch(reader);
        waiter.tryPark();
      });
    });
    await collectAndFinalize();
    send(writer);
    expect(await woken).toBe('maker');
  });

  const shared = (bytes) => new Uint8Array(new SharedArrayBuffer(bytes));
  test.each([
    [() => ringMemoryBytes(5000, 1), 'power of two'],
    [() => ringMemoryBytes(2 ** 32 + 4096, 1), 'capacity must be from 0'],
    [() => ringMemoryBytes(4096, 0), 'from 1 to 63 readers'],
    [() => formatRing(new Uint8Array(8192), 4096, [[]]), 'SharedArrayBuffer'],
    [() => formatRing(shared(8192).subarray(8), 4096, [[]]), 'SharedArrayBuffer'],
    [() => formatRing(shared(4096), 4096, [[]]), 'but was given 4096'],
    [() => formatRing(shared(8192), 4096, [0]), 'must be an array'],
    [() => formatRing(shared(8192), 4096, [[1], [0]]), 'cycle'],
    [({ memory }) => formatRing(memory, 4096, [[]]), 'in use'],
    [() => new RingWriter(), 'SharedArrayBuffer'],
    [() => new RingWriter(shared(0)), 'but was given 0'],
    [() => new RingWriter(shared(8192)), 'not a ring'],
    [({ memory }) => new RingWriter(memory), 'already has its one writer'],
    [({ memory }) => new RingReader(memory, 0), 'already open'],
    [({ memory }) => new RingReader(memory, 1), 'no reader 1'],
    [({ writer }) => writer.tryClaim(writer.maxRecordBytes + 1, 0), 'byteLength must be from 0 to 2040, not 2041'],
    [({ writer }) => writer.tryClaim(-1, 0), 'not -1'],
    [({ writer }) => writer.tryClaim(Number.NaN, 0), 'not NaN'],
    [({ writer }) => writer.tryClaim(1.5, 0), 'must be an integer'],
    [({ writer }) => writer.tryClaim(1), 'tag must be a number'],
    [() => new Waiter(), 'must be a function'],
    [({ reader }) => openWaiter(Object.create(reader)), 'must be a RingReader or a RingWriter'],
    [({ reader }) => [openWaiter(reader), openWaiter(reader)], 'Another waiter'],
    [() => openWaiter().waiter.spin(Number.POSITIVE_INFINITY), 'microseconds must be from 0'],
  ])('misuse %# throws, and leaves the ring working', (misuse, message) => {
    const ring = openRing();
    expect(() => misuse(ring)).toThrow(message);
    send(ring.writer);
    expect(drain(ring.reader)).toHaveLength(1);
  });

  test('a closed waiter refuses to wait, and allows tidying up', () => {
    const { reader } = openRing();
    const { waiter } = openWaiter(reader);
    waiter.close();
    for (const use of [() => waiter.watch(reader), () => waiter.spin(0), () => waiter.tryPark()]) {
      expect(use).toThrow('closed');
    }
    expect(() => [waiter.unwatch(reader), waiter.unpark(), waiter.close()]).not.toThrow();
  });
});

describe('between threads', () => {
  test('records arrive whole and in order from a writer that keeps parking on a full ring', async () => {
    const [memory, count] = [makeRing(addon), 20_000];
    const reader = new RingReader(memory, 0);
    const exited = once(startThread('count', { memory, count }), 'exit');
    let [seen, intact] = [0, 0];
    await whenever(addon, reader, () => {
      for (let offset = reader.tryNext(); offset >= 0; offset = reader.tryNext(), seen++) {
        const { length, tag } = headerAt(memory, offset);
        const isFilled = memory.subarray(offset, offset + length).every((byte) => byte === seen % 256);
        if (tag === seen && length === seen % 300 && isFilled) intact++;
      }
      reader.release();
      return seen === count;
    });
    expect(intact).toBe(count);
    expect(await exited).toEqual([0]);
  });

  test('no wake-up is missed in a rally where each side parks after every stroke', async () => {
    const [memory, replies, count] = [makeRing(addon), makeRing(addon), 10_000];
    const [writer, reader] = [new RingWriter(memory), new RingReader(replies, 0)];
    const exited = once(startThread('echo', { memory, replies, count }), 'exit');
    let answered = 0;
    send(writer);
    await whenever(addon, reader, () => drain(reader).length > 0 && (++answered === count || !send(writer)));
    expect(answered).toBe(count);
    expect(await exited).toEqual([0]);
  });

  /** Terminates a thread in that role while this one keeps waking it and being woken by it. */
  async function terminateWhile(role, memory, replies, { writer, reader }) {
    const thread = startThread(role, { memory, replies });
    await once(thread, 'message');
    const { waiter } = openWaiter(reader);
    let exitCode = null;
    thread.terminate().then((code) => {
      exitCode = code;
    });
    while (exitCode === null) {
      send(writer);
      drain(reader);
      waiter.tryPark();
      await nextTurn();
    }
    waiter.close();
    return exitCode;
  }

  test.each([
    'parking',
    'spinning',
    'publishing',
    'inside onWake',
    'making waiters',
    'making mistakes',
    'making blocks',
  ])('a thread can be terminated while %s, and another can take its place', async (role) => {
    const [memory, replies] = [makeRing(addon), makeRing(addon)];
    const ends = { writer: new RingWriter(memory), reader: new RingReader(replies, 0) };
    for (let round = 0; round < 4; round++) expect(await terminateWhile(role, memory, replies, ends)).toBe(1);
  });

  test.runIf(process.platform === 'linux')(
    'waiters and their threads leave no thread or descriptor behind',
    async () => {
      const memory = makeRing(addon);
      const writer = new RingWriter(memory);
      const before = threadsAndDescriptors();
      for (let round = 0; round < 8; round++) {
        const thread = startThread('parking', { memory });
        await once(thread, 'message');
        await thread.terminate();
        send(writer);
        for (let index = 0; index < 100; index++) new Waiter(() => {}).close();
      }
      await vi.waitFor(() => expect(threadsAndDescriptors()).toEqual(before), 10_000);
    },
  );

  test.each([new Error('from onWake'), 'a string'])(
    'throwing %s from onWake is an uncaught exception',
    async (thrown) => {
      expect(await once(startThread('throwing', { thrown }), 'error')).toEqual([thrown]);
    },
  );

  test('onWake can end its thread, and its microtasks run', async () => {
    expect(await once(startThread('exiting'), 'exit')).toEqual([7]);
    expect(await once(startThread('microtask'), 'exit')).toEqual([8]);
  });

  test('a ring outlives the thread that made it, held by nothing but its ends', async () => {
    const { reader, writer, view } = await (async () => {
      const thread = startThread('make');
      const [[memory]] = await Promise.all([once(thread, 'message'), once(thread, 'exit')]);
      return { reader: new RingReader(memory, 0), writer: new RingWriter(memory), view: new WeakRef(memory) };
    })();
    await collectAndFinalize();
    writer.tryClaim(100, 0);
    writer.publish();
    const lengths = drain(reader).map((offset) => headerAt(view.deref(), offset).length);
    expect(lengths).toEqual(Array.from({ length: 101 }, (_, length) => length));
  });
});
