// The Fastify example's routes, on its topology or on a pool. The load comes from another process.

import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import Fastify from 'fastify';
import { start } from 'waterspout';
import { counterOn } from '../../../examples/fastify/counter.js';
import { addRoutes, type Counter } from '../../../examples/fastify/routes.js';
import topology from '../../../examples/fastify/topology.js';
import type { Load } from './http-load.js';
import { openPool, type PoolParams } from './pools.js';

export default topology;

export interface ServerParams {
  readonly load: Omit<Load, 'port'>;
  /** Waterspout, if there is none. */
  readonly pool?: PoolParams;
}

export async function measure({ load, pool }: ServerParams) {
  const counter = await openCounter(pool);
  const server = Fastify();
  addRoutes(server, counter);
  const { port } = new URL(await server.listen({ host: '127.0.0.1', port: 0 }));
  const generator = fileURLToPath(new URL('http-load.js', import.meta.url));
  const args = [process.argv[1], generator, JSON.stringify({ ...load, port: Number(port) })];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  await server.close();
  await counter.close();
  return JSON.parse(stdout);
}

async function openCounter(params: PoolParams | undefined): Promise<Counter & { close(): Promise<void> }> {
  if (!params) {
    const app = await start(topology, { threads: 1 });
    return { ...counterOn(app), close: () => app.stop() };
  }
  const { call, close } = await openPool<number, { primes: number }>(
    params,
    new URL('count-primes.js', import.meta.url),
  );
  return { count: call, close, isBusy: (error) => (error as Error).message === 'Task queue is at limit' };
}
