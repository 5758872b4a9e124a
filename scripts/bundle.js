import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

const ENTRY_POINTS = {
  index: 'src/index.ts',
  io: 'src/io/index.ts',
  testing: 'src/testing/index.ts',
  cli: 'src/cli/main.ts',
  thread: 'src/supervisor/thread-main.ts',
};

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
buildSync({
  entryPoints: Object.fromEntries(Object.entries(ENTRY_POINTS).filter(([, path]) => existsSync(path))),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys(manifest.dependencies),
  logLevel: 'warning',
});
if (existsSync('dist/cli.js')) {
  const text = readFileSync('dist/cli.js', 'utf8');
  if (!text.startsWith('#!')) writeFileSync('dist/cli.js', `#!/usr/bin/env node\n${text}`);
  chmodSync('dist/cli.js', 0o755);
}
// zod is bundled, because the few checks that we use load far faster than the whole package.
copyFileSync('node_modules/zod/LICENSE', 'dist/zod.LICENSE');
