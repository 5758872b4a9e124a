import type { Waiter } from '../link/addon-types.js';
import { Idler } from '../link/idler.js';
import type { Run } from '../task/runtime.js';

/** An executor spins only on a thread of its own, and unless it is told to, only with a core of its own. */
export function idlerFor(waiter: Waiter | null, { settings, plan }: Run, executor: number): Idler {
  const { worker } = plan.executors[executor];
  const onThisMachine = plan.executors.filter((other) => settings.peers === null || other.worker === worker);
  const hasCore = onThisMachine.length <= settings.cores;
  const maySpin = waiter !== null && !plan.executors[executor].onHost && (hasCore || settings.wait === 'spin');
  return new Idler(waiter, maySpin ? settings.wait : 'park');
}
