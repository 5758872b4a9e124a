import { describe, expect, test } from 'vitest';
import { activityBetween } from '../../src/diagnosis/activity.js';
import { adviceFor } from '../../src/diagnosis/rebalance-command.js';
import { suspicionsOf } from '../../src/diagnosis/rules/index.js';
import { bolt, readings, spout } from './readings.js';

function diagnose(components, rest = {}) {
  const { before, after } = readings({ components, ...rest });
  return suspicionsOf(activityBetween(before, after));
}
const kinds = (...run) => diagnose(...run).map(({ kind, component }) => `${kind} ${component}`);
const first = (...run) => diagnose(...run)[0];

const source = (task = {}, facts = {}) =>
  spout('source', [{ thread: 0, emitted: 1000, acked: 1000, busy: 0.02, ...task }], facts);
const work = (tasks, facts = {}) =>
  bolt(
    'work',
    'source',
    tasks.map((task) => ({ thread: 1, executed: 1000, acked: 1000, ...task })),
    facts,
  );
const inTwoWorkers = { threads: [{ worker: 0 }, { worker: 1 }], settings: { workers: 2, threads: 1 } };

describe('a healthy run has no findings', () => {
  test.each([
    ['idle', [source({ emitted: 0, acked: 0, busy: 0, waiting: 1 }), work([{ executed: 0, acked: 0 }])]],
    ['with time to spare', [source(), work([{ busy: 0.6 }])]],
    ['using all its cores evenly', [source({ heldBack: 0.9 }), work([{ thread: 0, busy: 0.95 }, { busy: 0.97 }])]],
    ['whose bolt is too cheap to share', [source({ busy: 0.3, emitted: 2e7 }), work([{ busy: 1, executed: 2e7 }])]],
    ['that spins while it waits', [source(), work([{ busy: 0.35 }])], { threads: [{}, { cpu: 1, spinning: 0.65 }] }],
    ['that is over', [source(), work([{ busy: 1 }])], { state: 'ended' }],
  ])('%s', (_, components, rest = {}) => expect(kinds(components, rest)).toEqual([]));
});

describe('bottleneck', () => {
  const heavy = (facts, task) => [source({ heldBack: 0.9 }), work([{ busy: 0.98, backlogged: 1, ...task }], facts)];

  test('asks for as many tasks as there are cores to use', () => {
    expect(kinds(heavy())).toEqual(['bottleneck work']);
    expect(first(heavy()).evidence).toMatch(/98%.*980 µs a tuple.*1\.0 of 2 cores/);
    expect(first(heavy()).advice).toMatch(/: waterspout rebalance HOST:PORT --parallelism work=2$/);
    expect(adviceFor('9090', first(heavy()))).toMatch(/: waterspout rebalance 9090 --parallelism work=2$/);
    expect(first(heavy(), { cores: 8 }).advice).toMatch(/--parallelism work=8 --threads 8$/);
  });

  test('does not ask for tasks that cannot help', () => {
    expect(first(heavy({ grouping: 'global' })).advice).toMatch(/cannot share its work.*globalGrouping/);
    expect(first(heavy({ fixedParallelism: true })).advice).toMatch(/fixedParallelism/);
    expect(first(heavy(), { threads: [{}, { cpu: 0.05 }] }).advice).toMatch(/async.*isolated/);
  });

  test('finds the CPU time that a bolt spends after an await', () => {
    const awaiting = heavy({}, { busy: 0.02, waiting: 0.98, open: 1 });
    expect(kinds(awaiting, { threads: [{}, { cpu: 1 }] })).toEqual(['bottleneck work']);
  });

  test('is found while other programs take most of its core', () => {
    const threads = [{}, { cpu: 0.33, starved: 0.67, working: 1 }];
    expect(kinds(heavy({}, { busy: 0.3 }), { threads })).toEqual(['bottleneck work']);
    expect(kinds(heavy({}, { busy: 0.3 }), { threads: [{}, { ...threads[1], working: 0.4 }] })).toEqual([]);
  });

  test('keeps a name that a shell would read out of the command', () => {
    const [fed, named] = heavy();
    expect(first([fed, { ...named, id: '$(a b)' }]).advice).toMatch(/--parallelism NAME=2$/);
  });
});

describe('skew', () => {
  const hotKeys = [
    { key: 'a\n"b"', share: 0.8 },
    { key: 'rare', share: 0.01 },
  ];
  const skewed = (hot, facts) => [
    source(),
    work(
      [
        { thread: 0, executed: 100, busy: 0.1 },
        { executed: 900, hotKeys, ...hot },
      ],
      { grouping: 'fields', fields: ['user'], ...facts },
    ),
  ];

  test('names the keys, with their share of all the tuples', () => {
    expect(kinds(skewed({ busy: 0.95 }))).toEqual(['skew work']);
    expect(first(skewed({ busy: 0.95 }))).toMatchObject({
      evidence: expect.stringMatching(/Task 1 of "work" gets 90%.*keys: "a\\n\\"b\\"" \(72%\)\.$/),
      advice: expect.stringContaining('partialKeyGrouping("user")'),
    });
  });

  test('counts for an async bolt too', () => {
    expect(kinds(skewed({ waiting: 1, open: 1, backlogged: 1 }))).toEqual(['skew work']);
  });

  test('is no finding while the hot task keeps up', () => expect(kinds(skewed({ busy: 0.5 }))).toEqual([]));

  test('does not advise the grouping that is in use', () => {
    expect(first(skewed({ busy: 0.95 }, { grouping: 'partialKey' })).advice).toMatch(/more values/);
  });
});

describe('among peers of one core each', () => {
  const peers = { ...inTwoWorkers, cores: 1, hostnames: ['a', 'b'], settings: { threads: 1 } };

  test('a bottleneck can use the idle core of a peer that has none of its tasks', () => {
    expect(diagnose([source(), work([{ busy: 1 }])], peers)).toMatchObject([
      {
        kind: 'bottleneck',
        evidence: expect.stringContaining('idle on another machine'),
        advice: expect.stringMatching(/work=2$/),
      },
    ]);
    expect(kinds([source(), work([{ thread: 0, busy: 0.3 }, { busy: 1 }])], peers)).toEqual([]);
  });

  test('skew leaves another peer idle', () => {
    const tasks = [{ thread: 0, executed: 100, busy: 0.1 }, { busy: 1 }];
    expect(kinds([source(), work(tasks, { grouping: 'fields', fields: ['user'] })], peers)).toEqual(['skew work']);
  });
});

describe('waiting', () => {
  const awaiting = (task) => [
    source(),
    work([{ waiting: 0.99, busy: 0.01, open: 4, limit: 4, backlogged: 1, ...task }]),
  ];

  test('asks for the concurrency that the thread has room for', () => {
    expect(kinds(awaiting())).toEqual(['waiting work']);
    expect(first(awaiting())).toMatchObject({
      evidence: expect.stringContaining('4 ms each'),
      advice: expect.stringContaining('4 to 64'),
    });
    expect(first(awaiting({ busy: 0.2, waiting: 0.8 })).advice).toContain('4 to 16');
  });

  test('needs a queue, and no free call', () => {
    expect(kinds(awaiting({ backlogged: 0.1 }))).toEqual([]);
    expect(kinds(awaiting({ limit: 100 }))).toEqual([]);
  });
});

describe('lingering', () => {
  const batching = (lingerMs, task) =>
    work([{ lingering: 0.95, batches: 20, ...task }], { batch: { maxSize: 500, lingerMs } });

  test('is the cause when batches can never fill under a pending limit', () => {
    const run = [source({ atLimit: 0.95, limit: 50 }, { maxSpoutPending: 50 }), batching(5)];
    expect(kinds(run)).toEqual(['lingering work']);
    expect(first(run).evidence).toMatch(/batches of 500, and gets 50.*maxSpoutPending/);
  });

  test('is otherwise told of only if the wait is long and the batches are not full', () => {
    expect(kinds([source(), batching(200)])).toEqual(['lingering work']);
    expect(kinds([source(), batching(5)])).toEqual([]);
    expect(kinds([source(), batching(800, { batches: 2 })])).toEqual([]);
  });

  test('can be in the transport', () => {
    const run = [source({ busy: 1, emitted: 1e6 }), work([{ frames: 5, frameTuples: 1000 }])];
    expect(first(run, { settings: { flushIntervalMs: 200 } }).advice).toContain('flushIntervalMs');
    expect(kinds(run)).toEqual([]);
  });
});

describe('slow-spout', () => {
  const slow = { busy: 0.9, slowMs: 950, emitted: 50 };

  test('asks for its stack', () => {
    expect(diagnose([source(slow), work([{}])])).toMatchObject([
      { kind: 'slow-spout', component: 'source', stackOf: 1 },
    ]);
    expect(first([source({ ...slow, emitted: 0 }), work([{}])]).evidence).toContain('emits nothing');
  });

  test.each([
    ['is isolated', source(slow, { isolated: true })],
    ['emits a great deal in each call', source({ ...slow, emitted: 5e6 })],
    ['is slow only for the bolt that it calls', source({ ...slow, busy: 0.05 })],
  ])('is not one that %s', (_, fed) => expect(kinds([fed, work([{}])])).toEqual([]));
});

describe('pending-limit', () => {
  const limited = (limit, task) => source({ atLimit: 0.95, open: limit, limit, ...task }, { maxSpoutPending: limit });

  test('starves bolts that could do more', () => {
    const awaiting = work([{ waiting: 1, open: 2, limit: 100 }]);
    expect(kinds([limited(2), awaiting])).toEqual(['pending-limit source']);
    expect(kinds([source({ atLimit: 0.95 }), awaiting])).toEqual([]);
  });

  test('is not blamed for the pace that a bolt sets', () => {
    expect(kinds([limited(100), work([{ busy: 1, backlogged: 1 }])])).toEqual(['bottleneck work']);
    expect(kinds([limited(100), work([{ waiting: 1, open: 1, backlogged: 1 }])])).toEqual(['waiting work']);
  });

  test.each([
    ['time out', { timedOut: 500, open: 100 }],
    ['are about to time out', { open: 40_000 }],
  ])('comes before the slow bolt when tuples %s in its queue', (_, task) => {
    expect(kinds([limited(50_000, task), work([{ busy: 1, backlogged: 1 }])])).toEqual([
      'pending-limit source',
      'bottleneck work',
    ]);
  });

  test('is not blamed for tuples that time out while a bolt holds them', () => {
    expect(kinds([limited(50_000, { atLimit: 0, timedOut: 5, open: 100 }), work([{}])])).toEqual([]);
  });
});

describe('remote-shuffle', () => {
  const across = (rate, facts = {}) => [
    spout(
      'source',
      [0, 1].map((thread) => ({ thread, emitted: rate, busy: 0.4 })),
    ),
    work(
      [0, 1].map((thread) => ({
        thread,
        executed: rate,
        busy: 0.5,
        frames: 1000,
        frameTuples: rate / 2,
        frameBytes: rate * 50,
      })),
      facts,
    ),
  ];

  test('says what crosses', () => {
    expect(kinds(across(2e6), inTwoWorkers)).toEqual(['remote-shuffle work']);
    expect(first(across(2e6), inTwoWorkers).evidence).toContain(
      '50% of its tuples to other workers: 2M and 200 MB a second',
    );
  });

  test('is no finding in one worker, beside heavy work, or by key', () => {
    expect(kinds(across(2e6))).toEqual([]);
    expect(kinds(across(1000), inTwoWorkers)).toEqual([]);
    expect(kinds(across(2e6, { grouping: 'fields' }), inTwoWorkers)).toEqual([]);
  });

  test("is no finding when the sender's worker has no task of the bolt", () => {
    const hop = [
      source({ emitted: 5e6, busy: 0.9 }),
      work([{ executed: 5e6, busy: 0.9, frameTuples: 5e6, frameBytes: 1e8 }]),
    ];
    expect(kinds(hop, inTwoWorkers)).toEqual([]);
  });
});

describe('oversubscribed', () => {
  const four = [0, 1, 2, 3];
  const crowded = (facts) => [
    source(),
    work(
      four.map((thread) => ({ thread, busy: 0.95 })),
      facts,
    ),
  ];
  const starving = (more = () => ({})) => four.map((index) => ({ cpu: 0.5, starved: 0.5, ...more(index) }));

  test('names the setting that makes too many threads', () => {
    expect(kinds(crowded(), { threads: starving(), settings: { threads: 4 } })).toEqual(['oversubscribed work']);
    expect(first(crowded(), { threads: starving(), settings: { threads: 4 } }).advice).toMatch(/--threads 2$/);
    expect(first(crowded({ isolated: true }), { threads: starving() }).advice).toMatch(/parallelism to 2/);
    const inWorkers = { threads: starving((worker) => ({ worker })), settings: { workers: 4, threads: 1 } };
    expect(first(crowded(), inWorkers).advice).toMatch(/--workers 2 --threads 1$/);
  });

  test("does not take V8's helpers for a pool while the executors are too many", () => {
    expect(first(crowded(), { threads: starving(), others: starving() }).advice).toMatch(/--threads/);
  });

  test("counts a component's own pool", () => {
    const pooled = [source(), work([{ waiting: 1, open: 4, limit: 4, backlogged: 1 }])];
    expect(diagnose(pooled, { others: starving() })).toMatchObject([
      { kind: 'oversubscribed', component: 'work', advice: expect.stringContaining('UV_THREADPOOL_SIZE') },
    ]);
  });

  test("counts neither other programs, nor V8's helpers, nor peers on other machines", () => {
    const even = [source(), work([0, 1].map((thread) => ({ thread, busy: 0.95 })))];
    expect(kinds(even, { threads: starving(), others: four.map(() => ({ cpu: 0.05, starved: 0.4 })) })).toEqual([]);
    const threads = starving((index) => ({ worker: index >> 1 }));
    expect(kinds(crowded(), { threads, hostnames: ['a', 'b'] })).toEqual([]);
    expect(kinds(crowded(), { threads, hostnames: ['a', 'a'] })).toEqual(['oversubscribed work']);
  });
});

describe('stuck', () => {
  const still = { executed: 0, acked: 0, emitted: 0 };
  const waitingSource = source({ ...still, busy: 0, atLimit: 1 }, { maxSpoutPending: 10 });

  test('in a call, which is the one finding for its thread', () => {
    const neighbour = bolt('neighbour', 'source', [{ thread: 1, waiting: 1, open: 1 }]);
    const run = [waitingSource, neighbour, work([{ ...still, busy: 1 }])];
    expect(diagnose(run, { threads: [{}, { cycles: 0 }] })).toMatchObject([
      { kind: 'stuck', component: 'work', stackOf: 3, evidence: expect.stringContaining('computing') },
    ]);
    expect(first(run, { threads: [{}, { cycles: 0, cpu: 0 }] }).evidence).toContain('blocked');
  });

  test('in a promise', () => {
    expect(kinds([waitingSource, work([{ ...still, waiting: 1, open: 1 }])])).toEqual(['stuck work']);
  });

  test('in a worker that does not answer', () => {
    expect(first([waitingSource, work([still])], { ...inTwoWorkers, silent: [1] }).evidence).toMatch(/^Worker 1/);
  });

  test('is not a long call that emits, nor an isolated spout that blocks for input', () => {
    const threads = [{ cycles: 0, cpu: 0 }, { cycles: 0 }];
    const blocked = source({ ...still, busy: 1 }, { isolated: true });
    expect(kinds([blocked, work([{ ...still, busy: 1, emitted: 10 }])], { threads })).toEqual([]);
  });
});
