import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { WaterspoutError } from './errors.js';

/** The folder that holds our package.json, and with it the addon and the threads' entry point. */
export function packageRoot(): string {
  try {
    return dirname(createRequire(import.meta.url).resolve('waterspout/package.json'));
  } catch (cause) {
    throw new WaterspoutError(
      'FATAL',
      "Waterspout cannot find its own files, which happens when a bundler inlines it. Mark 'waterspout' as external " +
        '(with esbuild: --external:waterspout) and install it beside the bundle.',
      { cause },
    );
  }
}
