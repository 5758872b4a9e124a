// The settings that the sweep tries on Storm, and the file that keeps the winners.

import { readFileSync, writeFileSync } from 'node:fs';
import type { StormConfig } from '../../interop/storm/cluster.js';
import { countsWords, narrowed, type Shape } from './shapes.js';

export interface Tuning {
  readonly tasks: Shape['tasks'];
  readonly config: StormConfig;
}

export interface Winner extends Tuning {
  /** Tuples per second in the sweep, after each change that it tried. */
  readonly tried: Readonly<Record<string, number>>;
}

const WINNERS = new URL('tuned.json', import.meta.url);

export function readWinners(): Record<string, Winner> {
  return JSON.parse(readFileSync(WINNERS, 'utf8'));
}

export function saveWinner(name: string, winner: Winner): void {
  writeFileSync(WINNERS, `${JSON.stringify({ ...readWinners(), [name]: winner }, null, 2)}\n`);
}

function batches({ acked, workers }: Shape, size: number, queue: number, pending: number): StormConfig {
  return {
    // Nothing flushes the batch of the thread that receives from other workers, so above 1 the last tuples time out.
    'topology.producer.batch.size': workers > 1 ? 1 : size,
    'topology.executor.receive.buffer.size': queue,
    ...(acked && { 'topology.max.spout.pending': pending }),
    ...(workers > 1 && { 'topology.transfer.batch.size': size, 'topology.transfer.buffer.size': queue }),
  };
}

function waits(parkMicroseconds: number): StormConfig {
  const entries = ['spout', 'bolt', 'backpressure'].flatMap((waiter) => [
    [`topology.${waiter}.wait.strategy`, 'org.apache.storm.policy.WaitStrategyPark'],
    [`topology.${waiter}.wait.park.microsec`, parkMicroseconds],
  ]);
  return Object.fromEntries(entries);
}

const HEAP = '-XX:+UseParallelGC -Xms2g -Xmx2g';
const jvm = (flags: string): StormConfig => ({ 'topology.worker.childopts': flags });

/** What Storm's performance guide and storm-perf advise, with the JVM's collector for throughput. */
export function advised(shape: Shape): Tuning {
  return {
    tasks: narrowed(shape).tasks,
    config: {
      ...batches(shape, 1000, 32_768, 10_000),
      ...jvm(HEAP),
      'topology.disable.loadaware.messaging': true,
      'topology.stats.sample.rate': 0.0005,
      'topology.spout.recvq.skips': 8,
    },
  };
}

/** Each is tried on top of the best so far. They are few, since each costs a worker's start and warm-up. */
export function changesFor(shape: Shape): Record<string, Partial<Tuning>> {
  const hasCoreForEach = !shape.acked && shape.bolts.length === 1;
  const waiting = { [hasCoreForEach ? 'spinning' : 'parking']: { config: waits(hasCoreForEach ? 0 : 100) } };
  if (shape.workers > 1) return { ...waiting, 'one acker': { config: { 'topology.acker.executors': 1 } } };
  return {
    ...waiting,
    'larger batches and queues': { config: batches(shape, 4000, 131_072, 40_000) },
    'huge pages': { config: jvm(`${HEAP} -XX:+UseTransparentHugePages`) },
    'huge pages and compact headers': {
      config: jvm(`${HEAP} -XX:+UseTransparentHugePages -XX:+UseCompactObjectHeaders`),
    },
    ...(countsWords(shape) && !shape.acked && { 'two tasks a bolt': { tasks: shape.tasks } }),
  };
}
