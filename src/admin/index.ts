import type { Address } from '../base/settings.js';
import type { App } from '../index.js';
import { formatAddress } from '../link/socket-address.js';
import { Endpoint } from './endpoint.js';
import { type AdminOptions, checkAdminOptions } from './options.js';
import { routesOf } from './routes.js';

export type { AdminOptions };

export interface AdminServer extends AsyncDisposable {
  /** With the port that the system chose for a 0. */
  readonly address: Address;
  /** Of the dashboard. */
  readonly url: string;
  /** The end of the run does the same. */
  close(): Promise<void>;
}

/**
 * Serves a run's dashboard, metrics, probes and findings over HTTP.
 * Given the promise of `start`, it answers the probes while the tasks open and the peers meet.
 */
export async function serveAdmin(app: App | Promise<App>, options: AdminOptions): Promise<AdminServer> {
  const { address: wanted, token, stopTimeoutMs } = checkAdminOptions(options);
  const starting = Promise.resolve(app);
  const endpoint = new Endpoint(routesOf(starting, stopTimeoutMs));
  const address = await endpoint.listen(wanted, token);
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= endpoint.close());
  starting.then(({ done }) => done).then(close, close);
  return { address, url: `http://${formatAddress(address.host, address.port)}/`, close, [Symbol.asyncDispose]: close };
}
