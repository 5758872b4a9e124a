import { expect, test } from 'vitest';
import { createClock, testBolt } from '../../src/testing/index.js';

test('no tick is skipped when tickMs is a fraction', async () => {
  let ticks = 0;
  const clock = createClock({ nowMs: Date.UTC(2030, 0, 1) + 1 });
  const open = () => ({ execute() {}, tick: () => ticks++ });
  const bolt = await testBolt({ tickMs: 1000 / 60, open }, { input: {}, clock });
  await bolt.advance(5005);
  expect(ticks).toBe(300);
});
