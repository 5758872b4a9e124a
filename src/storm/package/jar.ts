import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { unzipSync, zipSync } from 'fflate';
import { invalidOption } from '../../base/option-rules.js';
import { packageRoot } from '../../base/package-root.js';
import { messageOf } from '../../base/preview.js';
import { BUNDLE_FILE, LAUNCH_FILE } from './layout.js';

/** What this package needs to run a task. The addon is loaded only by `allocate`. */
const OWN_PARTS = ['package.json', 'LICENSE', 'prebuilds', 'build/Release/waterspout.node'];
const OWN_DEPENDENCIES = ['flatbuffers', 'node-gyp-build'];
const FLUX_CLASS = 'org/apache/storm/flux/Flux.class';
/** Gives the CommonJS modules in the bundle what they expect. */
const BANNER = `Object.assign(globalThis, {
  require: process.getBuiltinModule('node:module').createRequire(import.meta.url),
  __filename: import.meta.filename,
  __dirname: import.meta.dirname,
});`;

export interface JarContents {
  readonly module: string;
  readonly launch: string;
  /** Files and folders. */
  readonly resources: readonly string[];
  /** Packages that are not bundled. */
  readonly external: readonly string[];
  readonly fluxJar: string | undefined;
}

type Entry = readonly [name: string, bytes: Uint8Array];

export async function jarOf({ module, launch, resources, external, fluxJar }: JarContents): Promise<Uint8Array> {
  const files: Entry[] = [
    ...distinct(resources.flatMap(resourceEntries)),
    ...ownEntries(),
    [BUNDLE_FILE, await bundle(module, external)],
    [LAUNCH_FILE, Buffer.from(launch)],
  ];
  return zipSync({
    'META-INF/MANIFEST.MF': Buffer.from('Manifest-Version: 1.0\r\n\r\n'),
    ...(fluxJar !== undefined && fluxEntries(fluxJar)),
    ...Object.fromEntries(files.map(([name, bytes]) => [`resources/${name.replaceAll(sep, '/')}`, bytes])),
  });
}

async function bundle(module: string, external: readonly string[]): Promise<Uint8Array> {
  const { outputFiles } = await build({
    entryPoints: [module],
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'node',
    target: 'node26',
    external: ['waterspout', ...external],
    banner: { js: BANNER },
    logLevel: 'silent',
  }).catch((error) => {
    throw invalidOption(`${messageOf(error)}\nTo leave a package out of the bundle, name it with --external`);
  });
  return outputFiles[0].contents;
}

/** It keeps its path if that is inside the working folder, so that the same arguments find it on Storm. */
function resourceEntries(path: string): Entry[] {
  if (!existsSync(path)) throw invalidOption(`The resource ${path} does not exist`);
  const inside = relative('.', path);
  return entriesOf(path, inside.split(sep)[0] === '..' ? basename(resolve(path)) : inside);
}

function distinct(entries: readonly Entry[]): Map<string, Uint8Array> {
  const files = new Map<string, Uint8Array>();
  for (const [name, bytes] of entries) {
    if (Buffer.compare(files.get(name) ?? bytes, bytes) !== 0) {
      throw invalidOption(`Two resources would both be ${name} in the jar. Rename one, or give their folders instead`);
    }
    files.set(name, bytes);
  }
  return files;
}

function ownEntries(): Entry[] {
  const root = packageRoot();
  const scripts = readdirSync(join(root, 'dist')).filter((name) => /\.(?:js|LICENSE)$/.test(name));
  const parts = [...OWN_PARTS, ...scripts.map((name) => join('dist', name))].filter((part) =>
    existsSync(join(root, part)),
  );
  const require = createRequire(join(root, 'package.json'));
  return [
    ...parts.flatMap((part) => entriesOf(join(root, part), join('node_modules/waterspout', part))),
    ...OWN_DEPENDENCIES.flatMap((name) =>
      entriesOf(dirname(require.resolve(`${name}/package.json`)), join('node_modules/waterspout/node_modules', name)),
    ),
  ];
}

function entriesOf(path: string, name: string): Entry[] {
  if (!statSync(path).isDirectory()) return [[name, readFileSync(path)]];
  return readdirSync(path).flatMap((child) => entriesOf(join(path, child), join(name, child)));
}

function fluxEntries(path: string): Record<string, Uint8Array> {
  try {
    const entries = unzipSync(readFileSync(path), { filter: ({ name }) => !/\/$|^META-INF\/MANIFEST\.MF$/.test(name) });
    if (FLUX_CLASS in entries) return entries;
  } catch (error) {
    throw invalidOption(`--flux-jar ${path} cannot be read as a jar: ${messageOf(error)}`);
  }
  throw invalidOption(`--flux-jar ${path} lacks Flux. Give the jar of the Maven artifact org.apache.storm:flux-core`);
}
