import { existsSync, readFileSync } from 'node:fs';
import { run } from './run.js';

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** Installs the dependencies, unless each is there already at its locked version. */
export function installDependencies() {
  const { dependencies, devDependencies } = readJson('package.json');
  const { packages } = readJson('package-lock.json');
  const isInstalled = Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(manifest) && readJson(manifest).version === packages[`node_modules/${name}`]?.version;
  });
  if (isInstalled) return;

  // No dependency needs its scripts, and ours would start this build again.
  run('npm', ['install', '--no-save', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    advice: 'The dependencies are not installed.',
    // The npm that runs this script hands its own flags down.
    env: { npm_config_loglevel: 'warn', npm_config_dry_run: 'false', npm_config_global: 'false' },
  });
}
