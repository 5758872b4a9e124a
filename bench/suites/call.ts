import { type Case, OURS, type Subject } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import type { Way } from '../subjects/call/callers.js';
import type { FloodParams } from '../subjects/call/flood.js';
import type { ServerParams } from '../subjects/call/http-server.js';
import type { PoolParams } from '../subjects/call/pools.js';
import type { RoundTripParams } from '../subjects/call/round-trips.js';
import { describeTiming, LATENCY_TIMING, type Timing } from '../subjects/shared/steady-rate.js';

const TIMING: Timing = { warmUpMs: 1200, measureMs: 600 };
const FLOOD_TIMING: Timing = { warmUpMs: 1500, measureMs: 1200 };
/** One long run, since p99.9 needs thousands of requests. */
const SERVER_TIMING: Timing = { warmUpMs: 1500, measureMs: 3000 };
const ONE_THREAD = 'Waterspout has the host and one thread, its default on two cores.';

/** Each combination, under a name that tells its settings. */
function pools(kinds: PoolParams['kind'][], threadCounts: number[], depths: number[], ways = [true, false]) {
  const all = kinds.flatMap((kind) =>
    threadCounts.flatMap((threads) =>
      depths.flatMap((tasksPerThread) =>
        ways.map((atomics): PoolParams => ({ kind, threads, tasksPerThread, atomics })),
      ),
    ),
  );
  return all.map((pool) => {
    const name = `${pool.kind}, ${pool.threads} × ${pool.tasksPerThread} tasks${pool.atomics ? ', Atomics' : ''}`;
    return [name, pool] as const;
  });
}

function callers(timing: Timing, inFlight: number, ways: readonly (readonly [string, Way])[]): Record<string, Subject> {
  const all = [[OURS, { kind: 'waterspout' }] as const, ...ways];
  return Object.fromEntries(
    all.map(([name, way]) => [name, trial<RoundTripParams>('call/round-trips', { ...timing, inFlight, way })]),
  );
}

function manyInFlight(): Case {
  // Both pools do best when a thread is given every task at once. Which of these wins depends on the machine.
  const peers = [...pools(['piscina'], [1, 2], [256], [true]), ...pools(['tinypool'], [1, 2], [256])];
  return {
    name: '256 in flight',
    prepare: () => `${ONE_THREAD} ${describeTiming(TIMING)}`,
    subjects: callers(TIMING, 256, [['waterspout with timeoutMs', { kind: 'waterspout', timeoutMs: 2000 }], ...peers]),
    figures: { rate: { unit: 'calls/s', comparisons: [{ over: peers.map(([name]) => name), atLeast: 20 }] } },
  };
}

function oneAtATime(): Case {
  const peers = pools(['piscina', 'tinypool'], [1], [1]);
  return {
    name: 'one at a time',
    prepare: () => `${ONE_THREAD} ${describeTiming(LATENCY_TIMING)}`,
    subjects: callers(LATENCY_TIMING, 1, [['postMessage', { kind: 'postMessage' }], ...peers]),
    figures: {
      median: { unit: 'µs', comparisons: [{ over: ['postMessage'], atMost: 1 }] },
      p99: { unit: 'µs', comparisons: peers.map(([name]) => ({ over: [name], atMost: 1 })) },
    },
  };
}

function flood(): Case {
  const readBy = (reader: FloodParams['reader']) =>
    trial<FloodParams>('call/flood', { ...FLOOD_TIMING, reader }, { UV_THREADPOOL_SIZE: '1' });
  const readable = 'waterspout with readable';
  return {
    name: 'event-loop delay under a flood',
    prepare: () =>
      `The p99 of monitorEventLoopDelay, its own 1 ms period included. libuv's pool has one thread. ${describeTiming(FLOOD_TIMING)}`,
    subjects: { [OURS]: readBy('subscribe'), [readable]: readBy('readable'), 'an idle host': readBy('nothing') },
    figures: {
      delay: { unit: 'ms', comparisons: [{ atMost: 2 }, { subject: readable, atMost: 2 }] },
      'p99 of stat': { unit: 'ms', comparisons: [{ atMost: 5 }, { subject: readable, atMost: 5 }] },
      rate: { unit: 'tuples/s' },
    },
  };
}

function fastify(requestsPerSecond: number, limit: number): Case {
  const load = { ...SERVER_TIMING, requestsPerSecond, limit };
  const server = (params: Omit<ServerParams, 'load'>) => trial<ServerParams>('call/http-server', { ...params, load });
  // Each pool holds as many requests as the example does before it sheds load.
  const peers = pools(['piscina'], [1], [1, 256], [true]).map(([name, pool]) => [
    name,
    server({ pool: { ...pool, maxQueue: 512 - pool.tasksPerThread } }),
  ]);
  const milliseconds = { unit: 'ms' };
  return {
    name: `Fastify, ${requestsPerSecond} requests a second for the primes below ${limit}`,
    prepare: () => `Timed from when each was due, by a process on the same cores. ${describeTiming(SERVER_TIMING)}`,
    subjects: { [OURS]: server({}), ...Object.fromEntries(peers) },
    runs: 1,
    figures: {
      rate: { unit: 'requests/s' },
      shed: { unit: 'requests/s' },
      p50: milliseconds,
      p99: milliseconds,
      'p99.9': milliseconds,
    },
  };
}

export const call: Case[] = [manyInFlight(), oneAtATime(), flood(), fastify(1000, 20_000), fastify(10_000, 1000)];
