import { defineConfig } from 'vitest/config';
import common from '../../vitest.config.js';

// These fetch and start real servers, so they run apart from `npm test`, and one file at a time.
export default defineConfig({
  test: {
    ...common.test,
    include: ['test/interop/**/*.test.ts'],
    exclude: [],
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 900_000,
  },
});
