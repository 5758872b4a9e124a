import type { Activity } from './activity.js';

export type FindingKind =
  | 'bottleneck'
  | 'skew'
  | 'waiting'
  | 'lingering'
  | 'slow-spout'
  | 'pending-limit'
  | 'remote-shuffle'
  | 'oversubscribed'
  | 'stuck';

export interface Finding {
  readonly kind: FindingKind;
  readonly component: string;
  /** What was measured. A stack follows it on further lines. */
  readonly evidence: string;
  readonly advice: string;
}

/** A finding as a rule gives it. */
export interface Suspicion extends Finding {
  /** Up to 1, roughly the share of the possible throughput that it costs. Above 1, work is lost or stands still. */
  readonly cost: number;
  /** A task whose stack would show the cause. */
  readonly stackOf?: number;
}

export type Rule = (activity: Activity) => Suspicion[];
