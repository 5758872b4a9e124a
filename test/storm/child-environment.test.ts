import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ChildProcess } from '../../src/storm/shell/process.js';

test("a child gets our environment, but not the run's secret or token", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['WATERSPOUT_SECRET', 'WATERSPOUT_ADMIN_TOKEN']) vi.stubEnv(name, 'for-us-alone');
  vi.stubEnv('ORDINARY', 'for-everybody');
  const printed = await text(new ChildProcess({ command: ['env'] }).pipes.stdout);
  expect(printed.match(/for-(us-alone|everybody)/g)).toEqual(['for-everybody']);
});
