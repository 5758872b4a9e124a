import type { Logger, WaterspoutError } from '../index.js';
import { badRequest } from './errors.js';

const LOG_EVERY_MS = 1000;

/** What a bolt throws, or its thread dies of, may hold a query, a path or a password. So the log gets it, and the client only the bolt's name. */
export class Discretion {
  private nextLogAt = 0;

  constructor(private readonly logger: Logger) {}

  conceal(error: unknown, rpc: string): unknown {
    const { failure, message }: Partial<WaterspoutError> = Object(error);
    if (failure === undefined || failure.kind === 'timeout') return error;
    if (performance.now() >= this.nextLogAt) {
      this.nextLogAt = performance.now() + LOG_EVERY_MS;
      this.logger.warn({ rpc }, `A DRPC call failed. ${message}`);
    }
    const where = failure.component === null ? '' : ` in ${JSON.stringify(failure.component)}`;
    return badRequest(`The tuple failed${where}. The server's log says why`);
  }
}
