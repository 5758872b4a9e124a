import { compileAddon, copyPrebuild } from './addon.js';
import { bundle } from './bundle.js';
import { installDependencies } from './dependencies.js';
import { fail, run } from './run.js';
import { buildIfStale } from './stamp.js';

const JAVASCRIPT_INPUTS = ['src', 'scripts', 'package.json', 'package-lock.json', 'tsconfig.json'];

const emitTypes = () => run('tsc', ['-p', 'tsconfig.build.json'], { advice: 'The types are not built.' });

/** @type {Record<string, () => void | Promise<void>>} */
const STEPS = {
  addon: () => buildIfStale('build/Release', ['native', 'binding.gyp'], compileAddon),
  js: () => buildIfStale('dist', JAVASCRIPT_INPUTS, bundle),
  types: () => buildIfStale('dist/types', [...JAVASCRIPT_INPUTS, 'tsconfig.build.json'], emitTypes),
  prebuild: copyPrebuild,
};

/**
 * Installs what is missing, and brings these parts of the checkout up to date, in the order given.
 * @param {string[]} names
 */
export async function build(names) {
  installDependencies();
  for (const name of names) {
    if (!Object.hasOwn(STEPS, name)) fail(`there is no step "${name}". Choose from ${Object.keys(STEPS).join(', ')}.`);
    await STEPS[name]();
  }
}
