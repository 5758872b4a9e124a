import { chmodSync, copyFileSync, rmSync } from 'node:fs';
import { CHUNK_GROUPS } from './chunks.js';
import { bundleDashboard } from './dashboard.js';
import { readJson } from './dependencies.js';
import { fail } from './run.js';

const ENTRY_POINTS = {
  index: 'src/index.ts',
  io: 'src/io/index.ts',
  channel: 'src/channel/index.ts',
  admin: 'src/admin/index.ts',
  diagnosis: 'src/diagnosis/index.ts',
  drpc: 'src/drpc/index.ts',
  storm: 'src/storm/index.ts',
  kafka: 'src/kafka/index.ts',
  testing: 'src/testing/index.ts',
  cli: 'src/cli/main.ts',
  'bench-trial': 'src/cli/bench/trial-main.ts',
  flux: 'src/cli/flux-module.ts',
  'storm-child': 'src/cli/storm-child.ts',
  thread: 'src/supervisor/thread-main.ts',
  sampler: 'src/metrics/sampler-main.ts',
  worker: 'src/supervisor/workers/worker-main.ts',
};

/**
 * Bundles src/ into a few flat files in dist/, since every thread pays for each module that it loads.
 * Constants are written out where they are used: V8 loads and checks an imported one each time, as it does all of those
 * that esbuild has turned into `var`.
 */
export async function bundle() {
  // On a fresh clone, rolldown is not installed until this script has started.
  const { build } = await import('rolldown');
  const manifest = readJson('package.json');
  const dependencies = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  rmSync('dist', { recursive: true, force: true });
  await build({
    input: ENTRY_POINTS,
    platform: 'node',
    external: (id) => dependencies.some((name) => `${id}/`.startsWith(`${name}/`)),
    transform: { target: 'node26' },
    optimization: { inlineConst: { mode: 'all', pass: 3 } },
    output: {
      dir: 'dist',
      format: 'esm',
      chunkFileNames: 'chunk-[hash].js',
      comments: false,
      codeSplitting: { groups: CHUNK_GROUPS },
    },
  }).catch((/** @type {Error} */ error) => fail(error.message));
  await bundleDashboard().catch((/** @type {Error} */ error) => fail(error.message));
  chmodSync('dist/cli.js', 0o755);
  // zod is bundled, because the few checks that we use load far faster than the whole package.
  copyFileSync('node_modules/zod/LICENSE', 'dist/zod.LICENSE');
  // So is ECharts, because the plots of `waterspout bench` need a fiftieth of its package.
  for (const path of ['echarts/LICENSE', 'echarts/NOTICE', 'echarts/licenses/LICENSE-d3', 'zrender/LICENSE']) {
    copyFileSync(`node_modules/${path}`, `dist/${path.replace(/\/(licenses\/)?/, '.')}`);
  }
}
