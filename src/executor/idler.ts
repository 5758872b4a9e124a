import type { Waiter } from '../link/addon-types.js';
import { Idler } from '../link/idler.js';
import type { Run } from '../task/runtime.js';

/** About as long as another executor's spin. */
const WATCHFUL_TURNS = 40;

/** An executor spins only on a thread of its own, and unless it is told to, only with a core of its own. */
export function idlerFor(
  waiter: Waiter | null,
  { settings, plan }: Run,
  executor: number,
  awaitsAcks: () => boolean,
): Idler {
  const { worker } = plan.executors[executor];
  const onThisMachine = plan.staffed.filter((at) => settings.peers === null || plan.executors[at].worker === worker);
  if (plan.staffed.length === 1) return new Idler(null, 'park');
  const hasCore = onThisMachine.length <= settings.cores;
  if (settings.wait === 'park' || (!hasCore && settings.wait !== 'spin')) return new Idler(waiter, 'park');
  return plan.executors[executor].onHost ? new HostIdler(waiter, awaitsAcks) : new Idler(waiter, settings.wait);
}

/**
 * The host never spins. While an answer is due it stays awake for a few turns of its event loop instead, which serve
 * its own I/O too. That spares a quick call the wake-up, which costs more than all the rest of it.
 */
class HostIdler extends Idler {
  private turnsLeft = 0;
  private isWatching = false;

  constructor(
    waiter: Waiter | null,
    private readonly awaitsAcks: () => boolean,
  ) {
    super(waiter, 'park');
  }

  override spin(justWorked: boolean): boolean {
    if (!justWorked) return false;
    if (this.isWatching) this.misses = 0;
    this.turnsLeft = this.isWorthTrying() ? WATCHFUL_TURNS : 0;
    return false;
  }

  override tryPark(): boolean {
    this.isWatching = this.turnsLeft > 0 && this.awaitsAcks();
    if (this.isWatching) this.turnsLeft--;
    return !this.isWatching && super.tryPark();
  }
}
