import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { WaterspoutError } from '../base/errors.js';
import type { Options } from '../base/options.js';
import { messageOf, preview } from '../base/preview.js';
import { TOPOLOGY } from './declaration.js';
import { invalid } from './refusal.js';
import { refusingStart } from './start-guard.js';
import { isTopology, type Topology } from './topology.js';

type Params = Readonly<Record<string, unknown>>;
type Builder = (params: Params) => unknown;
type Namespace = { default?: { __esModule?: boolean; default?: unknown } };

const TYPESCRIPT_PATH = /\.(?:[cm]?ts|tsx)$/;
const EXPORT_ADVICE = 'End it with `export default topology`, or export a function that builds one from params.';

/**
 * Imports a topology's module, and gives the topology that it exports or builds from `params`.
 * `hasParams` is false where a user has built the host's copy, and has not said from what.
 */
export async function loadTopology(moduleUrl: string, params: Params, hasParams = true): Promise<unknown> {
  const url = new URL(moduleUrl);
  const name = url.protocol === 'file:' ? existingPath(url) : moduleUrl;
  if (TYPESCRIPT_PATH.test(url.pathname)) await registerTypeScript();
  return refusingStart(name, () => importTopology(url, name, params, hasParams));
}

/** One export of a module that holds no topology, loaded in the same way. */
export async function importExport(moduleUrl: string, name: string): Promise<unknown> {
  const url = new URL(moduleUrl);
  if (TYPESCRIPT_PATH.test(url.pathname)) await registerTypeScript();
  const namespace: Namespace = await import(url.href);
  if (name === 'default') return defaultExportOf(namespace);
  return Reflect.get(namespace, name) ?? Reflect.get(Object(namespace.default), name);
}

function existingPath(url: URL): string {
  const path = fileURLToPath(url);
  const entry = statSync(path, { throwIfNoEntry: false });
  if (entry?.isFile()) return path;
  throw invalid(
    `The topology's module ${path} ${entry ? 'is not a file' : 'does not exist'}. ` +
      'Name the file whose default export is the topology; inside that file, it is `import.meta.url`.',
  );
}

let typeScriptHooks: Promise<void> | undefined;

/** Both hooks, since the nearest package.json decides whether a `.ts` file is an ES module or CommonJS. */
function registerTypeScript(): Promise<void> {
  typeScriptHooks ??= Promise.all([import('tsx/cjs/api'), import('tsx/esm/api')]).then((loaders) => {
    for (const loader of loaders) loader.register();
  });
  return typeScriptHooks;
}

async function importTopology(url: URL, name: string, params: Params, hasParams: boolean): Promise<unknown> {
  const exported = defaultExportOf(await explain(`${name} could not be loaded`, () => import(url.href)));
  if (isTopology(exported)) return exported;
  if (exported === undefined) throw invalid(`${name} has no default export. ${EXPORT_ADVICE}`);
  if (typeof exported !== 'function') {
    throw invalid(`The default export of ${name} is ${preview(exported)}, not a Topology. ${EXPORT_ADVICE}`);
  }
  // A value that only a task's code uses leaves no mark on the graph, so comparing the graphs would not find this.
  if (!hasParams && takesArgument(exported as Builder)) {
    throw invalid(
      `${name} exports a function of params, but start() was given none. Each thread calls that function itself, ` +
        'and cannot see what your own call passed. Write start(build(params), { params }), with {} if there are none.',
    );
  }
  const built = await build(exported as Builder, name, params);
  // Threads get the topology's default params as well, so the host's copy must be built with them too.
  const defaults = Object.entries((built[TOPOLOGY].defaults as Options | undefined)?.params ?? {});
  const added = defaults.filter(([key, value]) => value !== undefined && params[key] === undefined);
  return added.length === 0 ? built : build(exported as Builder, name, { ...params, ...Object.fromEntries(added) });
}

/** `length` leaves out a parameter that has a default. */
function takesArgument(builder: Builder): boolean {
  return builder.length > 0 || !/^[^(]*\(\s*\)/.test(String(builder));
}

async function build(builder: Builder, name: string, params: Params): Promise<Topology> {
  const built = await explain(`The function that ${name} exports failed`, () => builder(params));
  if (isTopology(built)) return built;
  throw invalid(`The function that ${name} exports returned ${preview(built)}. It must return a Topology.`);
}

/** Node's default for CommonJS is all of `exports`. Compilers mark those that have a `default` of their own. */
function defaultExportOf(namespace: Namespace): unknown {
  return namespace.default?.__esModule ? namespace.default.default : namespace.default;
}

async function explain<T>(what: string, usersCode: () => T): Promise<Awaited<T>> {
  try {
    return await usersCode();
  } catch (cause) {
    if (cause instanceof SyntaxError) revealPlace(cause);
    throw new WaterspoutError('INVALID_TOPOLOGY', `${what}: ${messageOf(cause)}`, { cause });
  }
}

/** Node hides the place of an ES module's syntax error, but heads the stack with it when it leaves a `vm` script. */
function revealPlace(error: SyntaxError): void {
  const { stack } = error;
  const filename = 'waterspout:rethrow';
  try {
    runInNewContext('throw error', { error }, { filename });
  } catch {
    if (error.stack?.startsWith(filename)) error.stack = stack;
  }
}
