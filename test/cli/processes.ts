import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.js');

export const fixture = (name) => join(ROOT, 'test/cli/fixtures', name);
export const linesOf = (text) => text.split('\n').slice(0, -1);
export const lastNumberIn = (path) => Number(linesOf(readFileSync(path, 'utf8')).at(-1) ?? 0);

/** A child process that ends with the test. `ended` gives its exit and all that it printed. */
export function launch(command, args, options = {}) {
  const child = spawn(command, args, { ...options, detached: true });
  onTestFinished(() => {
    // Its whole group, so that no part of a pipeline outlives a failed test.
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
  });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  }
  const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...printed }));
  async function untilPrinted(name, text) {
    while (!printed[name].includes(text)) {
      const [more] = await Promise.race([once(child[name], 'data'), ended.then(() => [])]);
      if (more === undefined) throw new Error(`It ended without printing ${text}: ${printed.stderr}`);
    }
  }
  return { child, printed, ended, untilPrinted };
}

export const node = (args, options = {}) => launch(process.execPath, args, options);
export const waterspoutRun = (...args) => node([CLI, 'run', ...args.map(String)]);

/** In `script`, `run` is `waterspout run`, and `args` are $1, $2 and so on. */
export function shell(script, ...args) {
  const env = { ...process.env, NODE: process.execPath, CLI };
  const preamble = 'set -o pipefail; run() { "$NODE" "$CLI" run "$@"; }';
  return launch('bash', ['-c', `${preamble}; ${script}`, 'bash', ...args.map(String)], { env }).ended;
}

/** A temporary folder that holds `files` and can import 'waterspout'. Returns the way to its paths. */
export function project(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'waterspout project ')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/waterspout'));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return (name = '') => join(folder, name);
}
