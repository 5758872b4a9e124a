import assert from 'node:assert';
import { join } from 'node:path';
import { vi } from 'vitest';
import { CLI, node, ROOT } from '../cli/processes.js';

// biome-ignore lint/suspicious/noTemplateCurlyInString: it must reach the module as it is.
export const TOUR = [join(ROOT, 'test/storm/tour.mjs'), '${HOME} "a"', '--param', 'label=é'];

export const stormPackage = (args, cwd?) => node([CLI, 'storm', 'package', ...args], { cwd }).ended;

/** What follows "result" in each line that has it, whoever has logged it. */
export const resultsIn = (text) =>
  Array.from(text.matchAll(/result ('.*?)(?: component=.*)?$/gm), ([, result]) => result).sort();

/** Fails with the end of the log if there are too few. */
export async function untilResults(readLog, count, timeout = 60_000) {
  const check = (log = readLog()) => assert(resultsIn(log).length >= count, `Too few results in:\n${log.slice(-8000)}`);
  await vi.waitFor(() => check(), { timeout, interval: 250 });
}
