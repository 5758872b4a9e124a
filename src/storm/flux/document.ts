// A Flux file and those that it includes, merged by Flux's rules.

import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Entry } from './entry.js';
import { readText } from './text.js';
import { parseYaml } from './yaml.js';

const KEYS = [
  'name',
  'config',
  'includes',
  'components',
  'spouts',
  'bolts',
  'streams',
  'topologySource',
  'workerHooks',
];
const KINDS = { components: 'component', spouts: 'spout', bolts: 'bolt' } as const;

export interface FluxDocument {
  name?: string;
  readonly config: Map<string, Entry>;
  readonly components: Map<string, Entry>;
  readonly spouts: Map<string, Entry>;
  readonly bolts: Map<string, Entry>;
  readonly streams: Entry[];
}

export function readDocument(
  path: string,
  substitute: (text: string, path: string) => string,
  warn: (message: string) => void,
): FluxDocument {
  const read = (file: string) => parseYaml(substitute(readText(file), file), file).having(KEYS);
  const document = { config: new Map(), components: new Map(), spouts: new Map(), bolts: new Map(), streams: [] };
  const main = read(path);
  merge(document, main, true);
  for (const include of main.get('includes').list()) {
    const override = include.having(['file', 'resource', 'override']).get('override');
    const included = read(locate(include));
    if (included.get('includes').isGiven)
      warn(included.get('includes').say('is not followed: Flux goes one level deep'));
    merge(document, included, override.isGiven && override.flag());
  }
  return document;
}

function merge(document: FluxDocument, file: Entry, overrides: boolean): void {
  for (const java of [file.get('topologySource'), ...file.get('workerHooks').list()].filter(({ isGiven }) => isGiven)) {
    throw java.error(`needs the Java class ${java.get('className').text()}. Only spouts, bolts and streams can be run`);
  }
  const add = (into: Map<string, Entry>, entries: Iterable<[string, Entry]>) => {
    for (const [key, entry] of new Map(entries)) if (overrides || !into.has(key)) into.set(key, entry);
  };
  if (file.get('name').isGiven && (overrides || document.name === undefined)) document.name = file.get('name').text();
  const config = file.get('config');
  add(
    document.config,
    Object.keys(config.map()).map((key) => [key, config.get(key)]),
  );
  for (const section of ['components', 'spouts', 'bolts'] as const) {
    const named = (entry: Entry, id = entry.get('id').text()): [string, Entry] => [
      id,
      entry.called(`${KINDS[section]} ${JSON.stringify(id)}`),
    ];
    add(
      document[section],
      file
        .get(section)
        .list()
        .map((entry) => named(entry)),
    );
  }
  document.streams.push(...file.get('streams').list());
}

/** There is no class path, so a resource is looked for from the including file's folder upwards. */
function locate(include: Entry): string {
  const file = include.get('file').text();
  const folder = dirname(resolve(include.file));
  const isResource = include.get('resource').isGiven && include.get('resource').flag();
  const places = isResource ? ancestorsOf(folder).map((root) => join(root, file)) : [file, resolve(folder, file)];
  const found = places.find((place) => existsSync(place));
  if (found !== undefined) return found;
  throw include.error(`names ${file}, which is not in ${folder} or ${isResource ? 'above it' : 'the working folder'}`);
}

function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(dirname(folder))];
}
