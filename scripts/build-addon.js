// Compiles the addon, in a checkout or in an installed package. With --if-needed, only where no binary loads.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { compileAddon } from './steps/addon.js';

function isNeeded() {
  // In a checkout, `prepare` comes next and builds everything.
  if (existsSync('src')) return false;
  return spawnSync(process.execPath, ['-e', "require('node-gyp-build')('.')"]).status !== 0;
}

if (!process.argv.includes('--if-needed') || isNeeded()) compileAddon();
