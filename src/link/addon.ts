import { createRequire } from 'node:module';
import { join } from 'node:path';
import { WaterspoutError } from '../base/errors.js';
import { packageRoot } from '../base/package-root.js';
import type { Addon } from './addon-types.js';

let addon: Addon | undefined;

/** Loads the native addon on first use: a local build if there is one, or else the prebuilt binary. */
export function loadAddon(): Addon {
  addon ??= loadFrom(packageRoot());
  return addon;
}

function loadFrom(root: string): Addon {
  try {
    const load: (root: string) => Addon = createRequire(join(root, 'package.json'))('node-gyp-build');
    return load(root);
  } catch (cause) {
    throw new WaterspoutError(
      'FATAL',
      `Waterspout has no native addon that loads on this system (${process.platform}-${process.arch}). ` +
        `To build one, install a C++20 compiler, make and Python 3, and run "npm run build:addon" in ${root}`,
      { cause },
    );
  }
}
