import { fileURLToPath } from 'node:url';
import { Option } from 'commander';
import { invalidOption } from '../base/option-rules.js';
import type { Failure, Logger, Options, Topology } from '../index.js';
import type { FluxOptions } from '../storm/flux/read.js';
import { importExport, loadTopology } from '../topology/load.js';

export type { FluxOptions };

export function fluxFlags(): Option[] {
  return [
    new Option('--filter <file>', 'for a Flux file: Java properties that fill in its placeholders'),
    new Option('--env-filter', 'for a Flux file: fill in its ENV- placeholders from the environment'),
    new Option('--resources <folder>', "for a Flux file: its children's working folder"),
  ];
}

/** The topology of a module or of a Flux file, and the options to start it with. */
export async function loadRunnable(
  url: string,
  { filter, envFilter, resources }: FluxOptions,
  options: Options,
  logger: Logger,
): Promise<{ topology: Topology; options: Options }> {
  const { params = {} } = options;
  if (!/\.ya?ml$/i.test(url)) {
    if (filter || envFilter || resources) {
      throw invalidOption('--filter, --env-filter and --resources are for Flux files. Give a module --param instead');
    }
    return { topology: (await loadTopology(url, params)) as Topology, options: { ...options, params, logger } };
  }
  const [{ readFlux }, { buildFlux }] = await Promise.all([
    import('../storm/flux/read.js'),
    import('../storm/flux/build.js'),
  ]);
  const plan = readFlux(fileURLToPath(url), { filter, envFilter, resources }, (message) => logger.warn({}, message));
  const topology = await buildFlux(plan, new URL('flux.js', import.meta.url).href, importExport);
  // On Storm, a failure that no spout hears of stops nothing. A spout of ours counts on it to end the run.
  if (plan.spouts.some(({ made }) => made.kind === 'module'))
    return { topology, options: { ...options, params, logger } };
  const onFailure = ({ component, message }: Failure) => logger.warn({ component }, `A tuple failed: ${message}`);
  return { topology, options: { ...options, params, logger, onFailure } };
}
