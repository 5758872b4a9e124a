// Builds if need be, and runs the word count in this same process, so that signals and the exit code are its own.
// package.json starts it with `exec`: a shell left in between would die of Ctrl-C, and npm would return mid-drain.

import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from './steps/index.js';

await build(['addon', 'js']);

const cli = resolve('dist/cli.js');
process.argv.splice(1, 1, cli, 'run', resolve('examples/word-count.ts'));
// npm runs scripts from the package's root, but the user's paths are relative to where they typed the command.
process.chdir(process.env.INIT_CWD ?? '.');
await import(pathToFileURL(cli).href);
