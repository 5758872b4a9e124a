import type { App } from '../index.js';
import { badRequest, DrpcError } from './errors.js';
import { type DrpcFunction, noSuchFunction } from './functions.js';
import type { Limits } from './options.js';

/** Storm's `execute`, whichever protocol asks for it. */
export class Service {
  isClosing = false;
  private readonly exchanges = new Set<Promise<unknown>>();

  constructor(
    private readonly app: App,
    private readonly functions: ReadonlyMap<string, DrpcFunction>,
    readonly limits: Limits,
  ) {}

  /** `signal` says that the client has gone. */
  async execute(name: string, args: string, signal: AbortSignal): Promise<string> {
    if (this.isClosing) throw new DrpcError('SERVER_SHUTDOWN', 'The server is shutting down');
    const served = this.functions.get(name);
    if (!served) throw badRequest(noSuchFunction(name, this.functions), 404);
    const options = { timeoutMs: this.limits.timeoutMs, signal };
    return served.resultOf(await this.app.call({ name }, served.requestOf(args), options));
  }

  /** `exchange` resolves once its answer is written, or its client has gone. */
  track(exchange: Promise<unknown>): void {
    this.exchanges.add(exchange);
    exchange.then(() => this.exchanges.delete(exchange));
  }

  /** Takes no more calls. Resolves when those under way have been answered. */
  async close(): Promise<void> {
    this.isClosing = true;
    await Promise.all(this.exchanges);
  }
}
