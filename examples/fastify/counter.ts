import { type App, WaterspoutError } from 'waterspout';
import type { Counter } from './routes.js';
import { primesBelow } from './topology.js';

const BUSY_CODES = ['OVERLOADED', 'TIMEOUT', 'STOPPED'];

export function counterOn(app: App): Counter {
  return {
    async count(limit) {
      // A request that has waited this long is not worth starting.
      const [reply] = await app.call(primesBelow, { limit }, { timeoutMs: 2000 });
      return reply;
    },
    isBusy: (error) => error instanceof WaterspoutError && BUSY_CODES.includes(error.code),
  };
}
