import { Option } from 'commander';
import type { AdminServer } from '../admin/index.js';
import type { App, Logger } from '../index.js';

export function adminFlag(): Option {
  return new Option(
    '--admin <[host:]port>',
    'serve the dashboard, metrics and probes, on 127.0.0.1 unless a host is given',
  );
}

export async function startAdmin(
  app: Promise<App>,
  listen: string,
  stopTimeoutMs: number,
  logger: Logger,
): Promise<AdminServer> {
  const { serveAdmin } = await import('../admin/index.js');
  const server = await serveAdmin(app, { listen, stopTimeoutMs });
  logger.info({}, `The dashboard is at ${server.url}`);
  return server;
}
