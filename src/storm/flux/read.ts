import { existsSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { readComponent } from './components.js';
import { readDocument } from './document.js';
import type { FluxPlan } from './plan.js';
import { Settings } from './settings.js';
import { fieldsOf, readStreams } from './streams.js';
import { type Filters, substituter } from './substitute.js';

export interface FluxOptions extends Filters {
  /** The children's working folder. Default: `resources` beside the file if there is one, or else the file's own. */
  readonly resources?: string | undefined;
}

/** Throws INVALID_TOPOLOGY for what cannot run here, and tells `warn` of what will have no effect. */
export function readFlux(path: string, options: FluxOptions, warn: (message: string) => void): FluxPlan {
  const document = readDocument(path, substituter(options, warn), warn);
  const beside = join(dirname(path), 'resources');
  const resources = resolve(options.resources ?? (existsSync(beside) ? beside : dirname(path)));
  const settings = new Settings(document.config);
  const surroundings = { settings, resources, warn };
  for (const [id, entry] of [...document.spouts, ...document.bolts]) {
    if (id.startsWith('__')) throw entry.error('has an id that starts with __, which Storm keeps for itself');
  }
  const spouts = [...document.spouts.values()].map((entry) => readComponent('spout', entry, surroundings));
  const bolts = [...document.bolts.values()].map((entry) => readComponent('bolt', entry, surroundings));
  for (const component of document.components.values()) fieldsOf(component);
  const streams = readStreams(document);
  const [fed, feeding] = [new Set(streams.map(({ to }) => to)), new Set(streams.map(({ from }) => from))];
  for (const [id, entry] of document.bolts) {
    if (fed.has(id)) continue;
    if (feeding.has(id)) throw entry.error('has a stream from it, but none to it');
    warn(entry.say('is left out, since no stream leads to it'));
  }
  const runOptions = settings.runOptions();
  if (settings.withoutEffect.length > 0)
    warn(`These settings have no effect here: ${settings.withoutEffect.join(', ')}`);
  const name = document.name ?? basename(path, extname(path));
  return { name, options: runOptions, spouts, bolts: bolts.filter(({ id }) => fed.has(id)), streams };
}
