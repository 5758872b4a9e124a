// Prints its threads and descriptors after a bolt's first few deaths, and after many more.

import { setTimeout as sleep } from 'node:timers/promises';
import { start } from 'waterspout';
import { threadsAndDescriptors } from '../support/resources.mjs';
import build from './scenarios.mjs';

const quiet = Object.fromEntries(['debug', 'info', 'warn', 'error'].map((level) => [level, () => {}]));

async function heldAfter(lives) {
  const params = { scenario: 'exiting', lives, folder: process.argv[2] };
  const app = await start(build(params), { threads: 0, params, logger: quiet });
  while ((await app.metrics()).components.source.acked < lives) await sleep(10);
  await app.stop();
  return threadsAndDescriptors();
}

console.log(JSON.stringify([await heldAfter(3), await heldAfter(20)]));
