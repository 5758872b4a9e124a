import { defineConfig } from 'vitest/config';

// These install and compile, so they run apart from `npm test`.
export default defineConfig({
  test: { include: ['test/package/*.test.ts'], testTimeout: 300_000, hookTimeout: 300_000 },
});
