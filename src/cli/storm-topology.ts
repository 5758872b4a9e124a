import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { prepareRun } from '../control/prepare.js';
import type { Options, Topology } from '../index.js';
import type { Definition } from '../storm/guest/streams.js';
import { TOPOLOGY } from '../topology/declaration.js';
import { loadTopology } from '../topology/load.js';

/** A module's topology, checked and planned with one thread for each worker, since on Storm each task is a process. */
export async function loadForStorm(module: string, args: readonly string[], options: Options) {
  const path = resolve(module);
  process.argv.splice(1, Infinity, path, ...args);
  const topology = (await loadTopology(pathToFileURL(path).href, options.params ?? {})) as Topology;
  const { components, defaults } = topology[TOPOLOGY];
  return {
    ...prepareRun(topology, { ...options, threads: 1 }),
    graph: topology.describe(),
    definitions: new Map(components.map(({ id, definition }) => [id as string, definition as Definition])),
    defaults: (defaults ?? {}) as Options,
  };
}
