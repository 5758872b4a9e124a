import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { COMPILED, ROOT } from './paths.js';

/** Makes each subject one plain JavaScript file, so that no side pays for a TypeScript loader. */
export async function compileSubjects(): Promise<void> {
  rmSync(COMPILED, { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['bench/subjects/**/*.ts', 'examples/word-count.ts'],
    outbase: ROOT,
    outdir: COMPILED,
    bundle: true,
    // Writes constants out where they are used, as the build of dist/ does, for the subjects that import src/.
    minifySyntax: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node26',
  });
}
