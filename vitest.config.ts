import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/package/**', 'test/interop/**'],
    testTimeout: 30_000,
    // 'waterspout' resolves to dist/ through the package's own exports. Node must load it, as it does in every thread.
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
  },
});
