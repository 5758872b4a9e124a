import type { App } from '../index.js';
import type { Client } from './client.js';
import type { Discretion } from './discretion.js';
import { badRequest, DrpcError } from './errors.js';
import { type DrpcFunction, noSuchFunction } from './functions.js';
import type { Limits } from './options.js';

export type Outcome = string | DrpcError;

/** Storm's `execute`, whichever protocol asks for it. */
export class Service {
  isClosing = false;

  constructor(
    private readonly app: App,
    private readonly functions: ReadonlyMap<string, DrpcFunction>,
    readonly limits: Limits,
    private readonly discretion: Discretion | null,
  ) {}

  async execute(name: string, args: string, { departure }: Client): Promise<Outcome> {
    try {
      if (this.isClosing) throw new DrpcError('SERVER_SHUTDOWN', 'The server is shutting down');
      const served = this.functions.get(name);
      if (!served) throw badRequest(noSuchFunction(name, this.functions), 404);
      const options = { timeoutMs: this.limits.timeoutMs, signal: departure };
      return served.resultOf(await this.app.call(served, served.requestOf(args), options));
    } catch (error) {
      return DrpcError.from(this.discretion?.conceal(error, name) ?? error);
    }
  }
}
