import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fail, run } from './run.js';

/** Compiles build/Release/waterspout.node with npm's own node-gyp. It needs no development dependency. */
export function compileAddon() {
  if (process.platform === 'win32') fail('the addon uses POSIX sockets, and does not build on Windows. Use WSL 2.');
  // Without a nodedir, node-gyp would download the headers.
  const nodeDirectory = process.env.npm_config_nodedir ?? dirname(dirname(process.execPath));
  const headers = join(nodeDirectory, 'include', 'node');
  if (!existsSync(join(headers, 'node_api.h'))) {
    fail(`Node's headers are not in ${headers}. Install them, or set npm_config_nodedir to a Node that has them.`);
  }
  run('node-gyp', ['rebuild', '--jobs=max'], {
    advice: 'Building the addon takes a C++23 compiler, make and Python 3.',
    env: { npm_config_nodedir: nodeDirectory, npm_config_loglevel: 'warn' },
  });
}

/** Puts the compiled addon where node-gyp-build looks for this platform's. Other platforms' binaries stay. */
export function copyPrebuild() {
  const folder = join('prebuilds', `${process.platform}-${process.arch}`);
  const tags = process.platform === 'linux' ? `napi.${libc()}` : 'napi';
  mkdirSync(folder, { recursive: true });
  copyFileSync('build/Release/waterspout.node', join(folder, `waterspout.${tags}.node`));
}

function libc() {
  const report = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return report.header.glibcVersionRuntime ? 'glibc' : 'musl';
}
