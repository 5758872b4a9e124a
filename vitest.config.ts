import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/package/**', 'test/interop/**'],
    testTimeout: 30_000,
    hookTimeout: 60_000,
    // Many tests wait for a timeout or for another process, so even two cores have room for two files at once.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // 'waterspout' resolves to dist/ through the package's own exports. Node must load it, as it does in every thread.
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
  },
});
