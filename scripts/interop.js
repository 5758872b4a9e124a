// npm run test:interop -- [NAME…] [vitest's flags]
// Runs the tests in test/interop/NAME/, against real servers that they fetch and start. With no name, all of them.

import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const ROOT = 'test/interop';

const known = readdirSync(ROOT, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);
const words = process.argv.slice(2);
const flagsAt = words.findIndex((word) => word.startsWith('-'));
const [names, flags] = flagsAt < 0 ? [words, []] : [words.slice(0, flagsAt), words.slice(flagsAt)];

const unknown = names.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There are no interop tests named "${unknown}". Use any of: ${known.join(', ')}.`);
  process.exit(1);
}

const folders = names.map((name) => `${ROOT}/${name}/`);
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', `${ROOT}/vitest.config.ts`];
process.exitCode = spawnSync(process.execPath, [...vitest, ...folders, ...flags], { stdio: 'inherit' }).status ?? 1;
