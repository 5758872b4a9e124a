import { Option } from 'commander';
import type { DrpcServer } from '../drpc/index.js';
import type { App, Logger, Topology } from '../index.js';

export function drpcFlag(): Option {
  return new Option(
    '--drpc <[host:]port>',
    "serve the rpcs to Storm's HTTP and Thrift clients, on 127.0.0.1 unless a host is given; repeatable",
  ).argParser((text, earlier: readonly string[] = []) => [...earlier, ...text.split(',')]);
}

/** Throws what `startDrpc` would, but for a port that is in use. */
export async function checkDrpc(topology: Topology, listen: readonly string[]): Promise<void> {
  const [{ checkDrpcOptions }, { functionsOf }] = await Promise.all([
    import('../drpc/options.js'),
    import('../drpc/functions.js'),
  ]);
  functionsOf(topology, checkDrpcOptions({ listen }).rpcs);
}

export async function startDrpc(
  app: App,
  topology: Topology,
  listen: readonly string[],
  logger: Logger,
): Promise<DrpcServer> {
  const { serveDrpc } = await import('../drpc/index.js');
  const server = await serveDrpc(app, topology, { listen, logger });
  for (const address of server.addresses) logger.info(address, 'DRPC is listening');
  return server;
}
