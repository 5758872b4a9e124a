import { inspect } from 'node:util';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { defaultThreads, usableCores } from '../../src/base/cores.js';
import { resolveSettings } from '../../src/base/options.js';
import { refusal } from './refusal.js';

const KIB = 2 ** 10;
const MIB = 2 ** 20;
const GIB = 2 ** 30;

const settingsOf = (options, defaults?) => resolveSettings(defaults, options).settings;
const refuse = (options, defaults?) => refusal('INVALID_OPTION', () => resolveSettings(defaults, options));

test('fills in every default', () => {
  expect(settingsOf(undefined).threads).toBe(defaultThreads(usableCores()));
  expect(resolveSettings(undefined, { threads: 2 })).toEqual({
    settings: {
      given: { threads: 2, ringBytes: null, cores: usableCores(), hostWorks: false },
      threads: 2,
      cores: usableCores(),
      parallelism: {},
      params: {},
      hasParams: false,
      messageTimeoutMs: 30_000,
      loadTimeoutMs: null,
      maxSpoutPending: 'auto',
      ringBytes: MIB,
      maxTupleBytes: 16 * MIB,
      workers: 0,
      peers: null,
      index: 0,
      limits: { cpus: null, memoryBytes: null, heapBytes: null },
      transport: {
        batchBytes: 262_144,
        bufferBytes: null,
        flushIntervalMs: 0.25,
        sendThreads: 0,
        receiveThreads: 0,
        heartbeatTimeoutMs: 10_000,
        secret: null,
      },
      waivesSecret: false,
      maxCallBytes: 4 * 2 ** 20,
      maxOverflowBytes: 256 * MIB,
      wait: 'adaptive',
    },
    logger: null,
    onFailure: null,
  });
});

test.each([
  { threads: 0 },
  { threads: 256 },
  { messageTimeoutMs: Infinity },
  { messageTimeoutMs: 0.5 },
  { maxSpoutPending: 1 },
  { ringBytes: 4096 },
  { ringBytes: GIB },
  { maxTupleBytes: GIB },
  { maxOverflowBytes: 8 * GIB },
  { wait: 'park' },
])('takes %o', (options) => {
  expect(settingsOf(options)).toMatchObject(options);
});

test('takes no worker processes as the default that it is', () => {
  expect(settingsOf({ workers: 0, transport: undefined })).toEqual(settingsOf({}));
});

test('hands on the very logger and onFailure', () => {
  const onFailure = () => {};
  const resolved = resolveSettings({ logger: console }, { onFailure });
  expect(resolved.logger).toBe(console);
  expect(resolved.onFailure).toBe(onFailure);
});

describe("start's options over the topology's defaults", () => {
  test('win unless they are undefined', () => {
    const settings = settingsOf({ threads: 0, wait: undefined }, { threads: 4, wait: 'spin' });
    expect(settings).toMatchObject({ threads: 0, wait: 'spin' });
  });

  test('merge parallelism and params by key', () => {
    const settings = settingsOf(
      { parallelism: { a: 5, b: undefined }, params: { x: null, y: undefined, deep: { two: 2 } } },
      { parallelism: { a: 1, b: 2 }, params: { x: 1, y: 2, deep: { one: 1 } } },
    );
    expect(settings.parallelism).toEqual({ a: 5, b: 2 });
    expect(settings.params).toEqual({ x: null, y: 2, deep: { two: 2 } });
  });

  test('keep a key named __proto__', () => {
    const named = JSON.parse('{ "__proto__": 3 }');
    const settings = structuredClone(settingsOf({ parallelism: named }, { params: named }));
    expect(Object.entries(settings.parallelism)).toEqual([['__proto__', 3]]);
    expect(Object.entries(settings.params)).toEqual([['__proto__', 3]]);
  });

  test('do not hide a bad default', () => {
    expect(refuse({ threads: 1 }, { threads: -1 })).toContain("threads in the topology's defaults must be");
  });
});

test('params are cloned, and shared memory stays shared', () => {
  const params = { words: new Set(['a']), shared: new Int32Array(new SharedArrayBuffer(4)) };
  const cloned = settingsOf({ params }).params;
  params.words.add('b');
  params.shared[0] = 7;
  expect(cloned.words).toEqual(new Set(['a']));
  expect(cloned.shared[0]).toBe(7);
});

test.each([
  { params: { db: { password: 'hunter2', connect() {} } } },
  { params: { login: () => 'hunter2' } },
  { params: new Map([['password', 'hunter2']]) },
  { logger: { token: 'hunter2' } },
])('the refusal of %o shows none of its text', (options) => {
  const refusal = expect.toSatisfy((error) => error.code === 'INVALID_OPTION' && !inspect(error).includes('hunter2'));
  expect(() => settingsOf(options)).toThrow(refusal);
});

describe('limits.cpus', () => {
  test('caps the default threads, but not those that are asked for', () => {
    expect(settingsOf({ workers: 1, limits: { cpus: 1.5 } }).threads).toBe(1);
    expect(settingsOf({ workers: 1, limits: { cpus: 0.01 } }).threads).toBe(1);
    expect(settingsOf({ workers: 1, threads: 3, limits: { cpus: 1 } }).threads).toBe(3);
  });

  test('lowers the cores that the workers have between them, and never raises them', () => {
    expect(settingsOf({ workers: 2, limits: { cpus: 0.01 } }).cores).toBe(0.02);
    expect(settingsOf({ workers: 2, limits: { cpus: 4096 } }).cores).toBe(usableCores());
  });

  test("joins the other limits of the topology's defaults", () => {
    const { limits } = settingsOf({ workers: 1, limits: { cpus: 2 } }, { limits: { cpus: 1, heapBytes: GIB } });
    expect(limits).toEqual({ cpus: 2, memoryBytes: null, heapBytes: GIB });
  });
});

describe('ringBytes', () => {
  test.each([
    [4097, 8192],
    [100_000, 128 * KIB],
    [512 * MIB, 512 * MIB],
    [512 * MIB + 1, GIB],
  ])('rounds %i to %i', (ringBytes, rounded) => {
    expect(settingsOf({ ringBytes }).ringBytes).toBe(rounded);
  });

  test.each([
    [0, MIB],
    [1, MIB],
    [8, MIB],
    [9, 512 * KIB],
    [16, 256 * KIB],
    [32, 64 * KIB],
    [256, 64 * KIB],
  ])('for %i threads is %i by default', (threads, ringBytes) => {
    expect(settingsOf({ threads }).ringBytes).toBe(ringBytes);
  });
});

test.each([
  [null, 'The options must be an object, such as { threads: 2 }, but are null'],
  [[], 'The options must be an object'],
  [{ threads: -1 }, 'The option threads must be a whole number from 0 to 256, but is -1'],
  [{ threads: 257 }, 'but is 257'],
  [{ threads: 1.5 }, 'but is 1.5'],
  [{ threads: '2' }, "but is '2'"],
  [{ threads: null }, 'but is null'],
  [{ messageTimeoutMs: 0 }, 'messageTimeoutMs must be a number above 0, or Infinity to turn timeouts off'],
  [{ messageTimeoutMs: NaN }, 'but is NaN'],
  [{ maxSpoutPending: 0 }, "maxSpoutPending must be 'auto' or a whole number from 1"],
  [{ ringBytes: 4095 }, 'ringBytes must be a whole number from 4096 to'],
  [{ ringBytes: GIB + 1 }, '(1 GiB)'],
  [{ maxTupleBytes: GIB + 1 }, 'maxTupleBytes must be'],
  [{ maxOverflowBytes: Infinity }, 'maxOverflowBytes must be'],
  [{ wait: 'sleep' }, "wait must be 'adaptive', 'spin' or 'park', but is 'sleep'"],
  [{ logger: { info() {} } }, 'logger must be an object with the methods debug, info, warn, error'],
  [{ logger: null }, 'logger must be'],
  [{ onFailure: 'ignore' }, 'onFailure must be a function'],
  [{ parallelism: 4 }, 'parallelism must be an object of task counts by component'],
  [{ parallelism: new Map([['count', 4]]) }, 'parallelism must be an object'],
  [{ parallelism: { count: 0 } }, 'parallelism of "count" must be a whole number from 1, but is 0'],
  [{ params: ['a'] }, 'params must be an object of plain data'],
  [{ params: { db: { connect() {} } } }, 'params has "db", which cannot be sent'],
  [{ thread: 2 }, 'Unknown option "thread". Did you mean "threads"?'],
  [{ messageTimeout: 2 }, 'Did you mean "messageTimeoutMs"?'],
  [{ constructor: 2 }, 'Unknown option "constructor". Use one of "threads", '],
  [{ peers: ['a:1'], index: 0, workers: 2 }, 'peers and workers do not go together'],
  [{ peers: ['a:1', 'b:1'] }, 'index must say which this is, from 0 to 1'],
  [{ peers: ['a:1', 'a:1'], index: 0 }, "has 'a:1' twice"],
  [{ peers: ['a'], index: 0 }, 'takes HOST:PORT'],
  [{ index: 1 }, 'peers is not given'],
  [{ threads: 0, limits: { heapBytes: 2 ** 30 } }, 'with threads: 0 there are none'],
  [{ workers: 1, limits: { cpus: 0.009 } }, 'limits.cpus must be a number of cores from 0.01 to 4096'],
  [{ workers: 1, limits: { cpus: '1' } }, "but is '1'"],
  [{ workers: 1, limits: { cpu: 1 } }, 'Unknown option "limits.cpu". Did you mean "cpus"?'],
  [{ limits: { cpus: 1 } }, 'with workers: 0 there are none'],
  [{ peers: ['a:1'], index: 0, limits: { cpus: 1 } }, 'it starts no peer'],
])('refuses %o', (options, words) => {
  expect(refuse(options)).toContain(words);
});

test('refuses a short secret without showing it', () => {
  const message = refuse({ transport: { secret: 'hunter2' } });
  expect(message).toContain('transport.secret must be a string of at least 32 bytes');
  expect(message).not.toContain('hunter2');
});

test("a bundle takes a small part of zod, and none of zod's locales", () => {
  const { metafile } = buildSync({
    entryPoints: ['src/base/options.ts'],
    bundle: true,
    format: 'esm',
    platform: 'node',
    metafile: true,
    write: false,
  });
  const [bundle] = Object.values(metafile.outputs);
  expect(Object.keys(bundle.inputs).filter((path) => path.includes('locales'))).toEqual([]);
  expect(bundle.bytes).toBeLessThan(64 * KIB);
});
