import type { Activity } from '../activity.js';
import type { Suspicion } from '../finding.js';
import { bottleneck } from './bottleneck.js';
import { lingering } from './lingering.js';
import { oversubscribed } from './oversubscribed.js';
import { pendingLimit } from './pending-limit.js';
import { remoteShuffle } from './remote-shuffle.js';
import { skew } from './skew.js';
import { slowSpout } from './slow-spout.js';
import { stuck } from './stuck.js';
import { waiting } from './waiting.js';

const RULES = [stuck, pendingLimit, slowSpout, oversubscribed, skew, bottleneck, waiting, lingering, remoteShuffle];

/** The most costly first. */
export function suspicionsOf(activity: Activity): Suspicion[] {
  if (activity.state === 'ended') return [];
  return RULES.flatMap((rule) => rule(activity)).sort((one, other) => other.cost - one.cost);
}
