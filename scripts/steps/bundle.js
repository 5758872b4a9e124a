import { chmodSync, copyFileSync, rmSync } from 'node:fs';
import { readJson } from './dependencies.js';
import { fail } from './run.js';

const ENTRY_POINTS = {
  index: 'src/index.ts',
  io: 'src/io/index.ts',
  channel: 'src/channel/index.ts',
  drpc: 'src/drpc/index.ts',
  testing: 'src/testing/index.ts',
  cli: 'src/cli/main.ts',
  thread: 'src/supervisor/thread-main.ts',
  worker: 'src/supervisor/workers/worker-main.ts',
};

/** Bundles src/ into a few flat files in dist/, since every thread pays for each module that it loads. */
export async function bundle() {
  // On a fresh clone, esbuild is not installed until this script has started.
  const { build } = await import('esbuild');
  rmSync('dist', { recursive: true, force: true });
  await build({
    entryPoints: ENTRY_POINTS,
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: Object.keys(readJson('package.json').dependencies),
    logLevel: 'warning',
  }).catch((/** @type {Error} */ error) => fail(error.message));
  chmodSync('dist/cli.js', 0o755);
  // zod is bundled, because the few checks that we use load far faster than the whole package.
  copyFileSync('node_modules/zod/LICENSE', 'dist/zod.LICENSE');
}
