// Topologies with one fault each, and what following the advice makes of them. And some with none.

import assert from 'node:assert/strict';
import type { FindingKind } from 'waterspout/diagnosis';
import type { Design } from './design.js';

export interface Fault {
  readonly kind: FindingKind;
  readonly component: string;
  readonly design: Design;
  /** The finding's evidence must match it. */
  readonly evidence?: RegExp;
  /** The advice must match it. Its first group is the number that `follow` gets. */
  readonly advice: RegExp;
  follow(advised: number): Design;
  /** What the advice is to improve. Default: acks a second. */
  readonly gain?: 'time of a call';
}

export const FAULTS: Readonly<Record<string, Fault>> = {
  bottleneck: {
    kind: 'bottleneck',
    component: 'work',
    design: { microseconds: 100 },
    advice: /--parallelism work=(\d+)/,
    follow: (parallelism) => ({ parallelism }),
  },
  skew: {
    kind: 'skew',
    component: 'work',
    evidence: /"hot"/,
    design: { microseconds: 100, grouping: 'fields', isSkewed: true, parallelism: 2 },
    advice: /partialKeyGrouping\("key"\)/,
    follow: () => ({ grouping: 'partialKey' }),
  },
  waiting: {
    kind: 'waiting',
    component: 'work',
    design: { work: 'awaits' },
    advice: /concurrency from 1 to (\d+)/,
    follow: (concurrency) => ({ concurrency }),
  },
  lingering: {
    kind: 'lingering',
    component: 'work',
    design: { work: 'batches', lingerMs: 50, options: { maxSpoutPending: 100 } },
    advice: /lingerMs, or set it to (\d+)/,
    follow: (lingerMs) => ({ lingerMs }),
  },
  'slow-spout, in nextTuple': {
    kind: 'slow-spout',
    component: 'poller',
    evidence: /nextTuple \(/,
    design: { poller: 'blocks', microseconds: 100, parallelism: 2 },
    advice: /return at once/,
    follow: () => ({ poller: 'returns' }),
  },
  'slow-spout, in ack': {
    kind: 'slow-spout',
    component: 'source',
    design: { source: 'blocks in ack' },
    advice: /Await/,
    follow: () => ({ source: 'awaits in ack' }),
  },
  'pending-limit, too low': {
    kind: 'pending-limit',
    component: 'source',
    design: { work: 'awaits', concurrency: 100, options: { maxSpoutPending: 2 } },
    advice: /'auto'/,
    follow: () => ({ options: { maxSpoutPending: 'auto' } }),
  },
  'pending-limit, too high': {
    kind: 'pending-limit',
    component: 'source',
    evidence: /time out/,
    design: { microseconds: 40_000, options: { maxSpoutPending: 10_000, messageTimeoutMs: 250 } },
    advice: /'auto'/,
    follow: () => ({ options: { maxSpoutPending: 'auto' } }),
  },
  'remote-shuffle': {
    kind: 'remote-shuffle',
    component: 'work',
    design: { sources: 'auto', parallelism: 'auto', options: { workers: 2, threads: 1 } },
    advice: /localOrShuffleGrouping/,
    follow: () => ({ grouping: 'localOrShuffle' }),
  },
  'oversubscribed, by threads': {
    kind: 'oversubscribed',
    component: 'work',
    design: { sources: 'auto', parallelism: 'auto', grouping: 'fields', microseconds: 0.5, options: { threads: 12 } },
    advice: /--threads (\d+)/,
    follow: (threads) => ({ options: { threads } }),
  },
  'oversubscribed, by a pool': {
    kind: 'oversubscribed',
    component: 'work',
    design: { work: 'uses a pool', concurrency: 4 },
    advice: /to (\d+) in all/,
    follow: (concurrency) => ({ concurrency }),
    gain: 'time of a call',
  },
  stuck: {
    kind: 'stuck',
    component: 'work',
    design: { work: 'loops' },
    evidence: /loopAt/,
    advice: /loop that does not end/,
    follow: () => ({ work: undefined }),
  },
};

export const HEALTHY: Readonly<Record<string, Design>> = {
  idle: { source: 'idle' },
  'awaiting, with calls to spare': { source: 'paced', work: 'awaits', concurrency: 50 },
  'every core at work': { microseconds: 100, parallelism: 2, grouping: 'localOrShuffle' },
  'thread to thread': {},
  'by key, at full speed': { sources: 'auto', parallelism: 'auto', grouping: 'fields' },
  'a shuffle of heavy work between workers': { microseconds: 100, parallelism: 2, options: { workers: 2, threads: 1 } },
};

export function advisedDesign({ design, advice, follow }: Fault, given: string): Design {
  assert.match(given, advice);
  const change = follow(Number(advice.exec(given)?.[1]));
  return { ...design, ...change, options: { ...design.options, ...change.options } };
}
