import { systemClock } from '../base/clock.js';
import type { Environment } from '../executor/agent.js';
import { loadAddon } from '../link/addon.js';

/** For an executor on a real thread. */
export function systemEnvironment(report: Environment['report']): Environment {
  return {
    clock: systemClock,
    random: Math.random,
    createWaiter: (onWake) => new (loadAddon().Waiter)(onWake),
    report,
  };
}
