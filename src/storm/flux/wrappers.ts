// FluxShellSpout and FluxShellBolt: what their constructors, properties and methods would have done.

import { delimiter } from 'node:path';
import { suggest } from '../../base/nearest.js';
import type { Entry } from './entry.js';

export const WRAPPERS = {
  spout: 'org.apache.storm.flux.wrappers.spouts.FluxShellSpout',
  bolt: 'org.apache.storm.flux.wrappers.bolts.FluxShellBolt',
} as const;

export interface Wrapper {
  readonly command: readonly string[];
  readonly streams: Map<string, readonly string[]>;
  readonly config: Map<string, Entry>;
  env: Record<string, string>;
  changesFolder: boolean;
}

type Method = (wrapper: Wrapper, ...args: Entry[]) => unknown;

const METHODS: Readonly<Record<string, Method>> = {
  setDefaultStream: ({ streams }, fields) => streams.set('default', fields.texts()),
  setNamedStream: ({ streams }, name, fields) => streams.set(name.text(), fields.texts()),
  addComponentConfig: ({ config }, key, value) => config.set(key.text(), value),
  setEnv(wrapper, env) {
    wrapper.env = textsOf(env);
    if ('PATH' in wrapper.env) wrapper.env.PATH = `${process.env.PATH}${delimiter}${wrapper.env.PATH}`;
  },
  changeChildCWD(wrapper, changes) {
    wrapper.changesFolder = changes.flag();
  },
};

export function textsOf(map: Entry): Record<string, string> {
  return Object.fromEntries(Object.keys(map.map()).map((key) => [key, map.get(key).text()]));
}

export function readWrapper(definition: Entry): Wrapper {
  const args = definition.get('constructorArgs');
  const [command, fields, ...extra] = args.list();
  if (command === undefined || command.texts().length === 0 || extra.length > 0) {
    throw args.error('must be two lists, the command and the output fields, such as [[python3, split.py], [word]]');
  }
  const wrapper = { command: command.texts(), streams: new Map(), config: new Map(), env: {}, changesFolder: true };
  if (fields !== undefined) METHODS.setDefaultStream(wrapper, fields);
  for (const property of definition.get('properties').list()) {
    const name = property.having(['name', 'value']).get('name').text();
    call(wrapper, property, `set${name.charAt(0).toUpperCase()}${name.slice(1)}`, [property.get('value')]);
  }
  for (const method of definition.get('configMethods').list()) {
    call(wrapper, method, method.having(['name', 'args']).get('name').text(), method.get('args').list());
  }
  return wrapper;
}

function call(wrapper: Wrapper, place: Entry, name: string, args: readonly Entry[]): void {
  if (!Object.hasOwn(METHODS, name)) {
    throw place.error(`calls ${name}, which shell components lack. ${suggest(name, Object.keys(METHODS))}`);
  }
  const wanted = METHODS[name].length - 1;
  if (args.length !== wanted) throw place.error(`gives ${name} ${args.length} arguments, and it takes ${wanted}`);
  METHODS[name](wrapper, ...args);
}
