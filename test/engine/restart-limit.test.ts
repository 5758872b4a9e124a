import { expect, test } from 'vitest';
import { RestartLimit } from '../../src/control/restart-limit.js';

/** The verdict on the last of eleven deaths, two minutes apart, of lives that acked nothing. */
function afterRareDeaths(hasOpened) {
  const limit = new RestartLimit();
  return Array.from({ length: 11 }, (_, life) =>
    limit.afterDeath(life * 120_000, { hasOpened, hasAcked: false }),
  ).pop();
}

test('an idle thread that dies now and then is always restarted', () => {
  expect(afterRareDeaths(true)).toBe(10);
});

test('one that takes minutes to fail to open is not', () => {
  expect(afterRareDeaths(false)).toContain('10 times in a row');
});
