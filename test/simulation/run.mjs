// npm run simulate -- FROM [TO]
// Plays those seeds on every core, and prints the failures and a summary. With one seed, it prints the scenario too.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** No seed takes a hundredth of this, unless it loops within one turn. */
const LONGEST_SEED_MS = 120_000;
const RAREST_SHOWN = 5;
/** Every core has a process, so none is left for V8's helpers. Most garbage dies with its seed. */
const V8_FLAGS = [
  '--single-threaded-gc',
  '--min-semi-space-size=32',
  '--max-semi-space-size=32',
  '--initial-old-space-size=256',
  '--no-incremental-marking',
  '--no-flush-bytecode',
];

const [first, last = first, ...extra] = process.argv.slice(2).map(Number);
if (!(Number.isSafeInteger(first) && Number.isSafeInteger(last) && first <= last) || extra.length > 0) {
  console.error('Give a seed, or the first and the last of a range: npm run simulate -- 1 5000');
  process.exit(2);
}

const player = fileURLToPath(new URL(`../../out/simulation/player-${process.pid}.mjs`, import.meta.url));
process.on('exit', () => rmSync(player, { force: true }));
await build({
  entryPoints: [fileURLToPath(new URL('player.ts', import.meta.url))],
  outfile: player,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
});

const count = last - first + 1;
const stride = Math.min(availableParallelism(), count);
/** How many seeds reached each thing. */
const reached = new Map();
let failures = 0;

function fail(message) {
  failures++;
  console.error(`${message}\n`);
}

/** A seed that crashes or hangs its process fails, and another process goes on after it. */
async function playFrom(seed) {
  const child = fork(player, [seed, last, stride, count === 1 ? 'verbose' : 'quiet'], { execArgv: V8_FLAGS });
  const watchdog = setTimeout(() => child.kill('SIGKILL'), LONGEST_SEED_MS);
  child.on('message', ({ seen = [], failure }) => {
    watchdog.refresh();
    seed += stride;
    if (failure) fail(failure);
    for (const what of seen) reached.set(what, (reached.get(what) ?? 0) + 1);
  });
  const [code, signal] = await once(child, 'close');
  clearTimeout(watchdog);
  if (seed <= last || code !== 0) fail(`Seed ${Math.min(seed, last)} crashed or hung its process (${signal ?? code}).`);
  if (seed + stride <= last) await playFrom(seed + stride);
}

const startMs = performance.now();
await Promise.all(Array.from({ length: stride }, (_, index) => playFrom(first + index)));
const seconds = (performance.now() - startMs) / 1000;
const rarest = [...reached].sort(([, one], [, other]) => one - other).slice(0, RAREST_SHOWN);
console.log(
  `Seeds ${first} to ${last}: ${failures} of ${count} failed, in ${seconds.toFixed(1)} s on ${stride} core(s).`,
);
console.log(
  `They reached ${reached.size} kinds of event. The rarest: ${rarest.map(([what, seeds]) => `${what} (${seeds})`).join(', ')}.`,
);
process.exitCode = failures > 0 ? 1 : 0;
