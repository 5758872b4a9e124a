import { createRequire } from 'node:module';
import { join } from 'node:path';
import { WaterspoutError } from './errors.js';
import { packageRoot } from './package-root.js';

/** The part of the addon that any layer may use. `link/addon-types.ts` has the rest. */
export interface Binary {
  /** Another descriptor of the same open file. Node does not know of it, and so does not close it at a thread's exit. */
  duplicateDescriptor(descriptor: number): number;
}

let binary: Binary | undefined;

/** Loads the native addon on first use: a local build if there is one, or else the prebuilt binary. */
export function loadBinary(): Binary {
  binary ??= loadFrom(packageRoot());
  return binary;
}

function loadFrom(root: string): Binary {
  try {
    const load: (root: string) => Binary = createRequire(join(root, 'package.json'))('node-gyp-build');
    return load(root);
  } catch (cause) {
    throw new WaterspoutError(
      'FATAL',
      `Waterspout has no native addon that loads on this system (${process.platform}-${process.arch}). ` +
        `To build one, install a C++23 compiler, make and Python 3, and run "npm run build:addon" in ${root}`,
      { cause },
    );
  }
}
