// node test/fuzz/run.mjs NAME SECONDS
// Runs one target on a thread, and watches from outside for what that could not report itself: a hang, or runaway memory.

import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { build } from 'esbuild';
import { Progress } from './progress.mjs';

const MOST_HEAP_MIB = 256;
const MOST_RESIDENT_MIB = 1024;
/** For one input. CPU time counts for a loop, so that a busy machine fails nothing. */
const MOST_CPU_MS = 5000;
const MOST_WAIT_MS = 30_000;
const LOOK_EVERY_MS = 100;

const [name, seconds] = process.argv.slice(2);
const firstSeed = Number(process.env.FUZZ_SEED ?? 1);
const outPath = (file) => fileURLToPath(new URL(`../../out/fuzz/${file}`, import.meta.url));

await build({
  stdin: {
    contents: `import { fuzz } from './fuzz.js'; import target from './targets/${name}.js'; await fuzz(target);`,
    resolveDir: fileURLToPath(new URL('.', import.meta.url)),
  },
  outfile: outPath(`${name}.mjs`),
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
});

const progress = new Progress();
const thread = new Worker(outPath(`${name}.mjs`), {
  workerData: { memory: progress.memory, firstSeed, seconds: Number(seconds) },
  resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MIB },
});
thread.on('error', fail).on('exit', () => fail('Its thread ended early'));
thread.on('message', ({ valid, read, refused }) => {
  console.log(`${name}: ${valid} valid inputs, and ${read + refused} damaged ones, of which ${refused} were refused`);
  process.exit(0);
});

let latest = { inputs: -1 };
setInterval(() => {
  const now = { inputs: progress.inputs, cpuMs: process.cpuUsage().user / 1000, atMs: performance.now() };
  if (now.inputs !== latest.inputs) latest = now;
  if (now.cpuMs - latest.cpuMs > MOST_CPU_MS || now.atMs - latest.atMs > MOST_WAIT_MS) fail('It hangs');
  if (process.memoryUsage.rss() > MOST_RESIDENT_MIB * 2 ** 20) fail(`It took more than ${MOST_RESIDENT_MIB} MiB`);
}, LOOK_EVERY_MS);

function fail(reason) {
  const saved = outPath(`${name}.failed`);
  writeFileSync(saved, progress.input);
  console.error(`${name} failed:`, reason);
  console.error(`The input is in ${saved}. To repeat it: FUZZ_SEED=${progress.seed} npm run test:fuzz -- 1 ${name}`);
  process.exit(1);
}
