import { readFlux } from '../../src/storm/flux/read.js';
import { project } from '../cli/processes.js';

export const SHELL_SPOUT = 'org.apache.storm.flux.wrappers.spouts.FluxShellSpout';
export const SHELL_BOLT = 'org.apache.storm.flux.wrappers.bolts.FluxShellBolt';

export const spoutOf = (id, command, fields, rest = {}) => ({
  id,
  className: SHELL_SPOUT,
  constructorArgs: [command, fields],
  ...rest,
});
export const boltOf = (id, command, fields, rest = {}) => ({
  ...spoutOf(id, command, fields, rest),
  className: SHELL_BOLT,
});
export const streamOf = (from, to, type = 'SHUFFLE', rest = {}) => ({ from, to, grouping: { type, ...rest } });
export const calling = (...calls) => ({ configMethods: calls.map(([name, ...args]) => ({ name, args })) });

/** A folder of files, in which an object is saved as JSON, which is YAML too. */
export function fluxProject(files) {
  const saved = (content) =>
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
  return project(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, saved(content)])));
}

/** Reads main.yaml, with main.properties as its filter if that is there. */
export function read(files, options = {}) {
  const path = fluxProject(files);
  const warnings = [];
  const filter = 'main.properties' in files ? path('main.properties') : undefined;
  const plan = readFlux(path('main.yaml'), { filter, resources: '/resources', ...options }, (warning) =>
    warnings.push(warning.replaceAll(path(), '')),
  );
  return { ...plan, warnings };
}
