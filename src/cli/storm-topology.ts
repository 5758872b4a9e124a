import { prepareRun } from '../control/prepare.js';
import type { Options, Topology } from '../index.js';
import type { Definition } from '../storm/guest/streams.js';
import { TOPOLOGY } from '../topology/declaration.js';
import { loadTopology } from '../topology/load.js';
import { actAsModule } from './module-arguments.js';

/** A module's topology, checked and planned with one thread for each worker, since on Storm each task is a process. */
export async function loadForStorm(module: string, args: readonly string[], options: Options) {
  const { url } = actAsModule(module, args);
  const topology = (await loadTopology(url, options.params ?? {})) as Topology;
  const { components, defaults } = topology[TOPOLOGY];
  return {
    ...prepareRun(topology, { ...options, threads: 1 }),
    graph: topology.describe(),
    definitions: new Map(components.map(({ id, definition }) => [id as string, definition as Definition])),
    defaults: (defaults ?? {}) as Options,
  };
}
