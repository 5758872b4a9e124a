import type { KafkaSpoutOptions } from '../spout.js';

/** Heartbeats are how a member hears of a rebalance. */
const LONGEST_BEAT_MS = 3000;

export type ConsumerSettings = ReturnType<typeof settingsOf>;

export function settingsOf(options: KafkaSpoutOptions, taskIndex: number) {
  const { group, instanceId, from = 'earliest', skipDeleted = false } = options;
  const { commitMs = 1000, sessionTimeoutMs = 45_000, maxOutageMs = 120_000 } = options;
  return {
    topics: [...new Set([options.topics].flat())],
    group,
    instanceId: instanceId === undefined ? null : `${instanceId}-${taskIndex}`,
    from,
    skipDeleted,
    sessionTimeoutMs,
    maxOutageMs,
    /** Each beat is a commit and a heartbeat. */
    beatMs: Math.min(commitMs, LONGEST_BEAT_MS, sessionTimeoutMs / 4),
  };
}
