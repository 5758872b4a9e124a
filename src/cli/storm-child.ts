// What a Storm worker launches for each task of a packaged topology, in the folder of the jar's resources.

import { readFileSync } from 'node:fs';
import { runAsGuest } from '../storm/guest/guest.js';
import { BUNDLE_FILE, LAUNCH_FILE } from '../storm/package/layout.js';
import { loadForStorm } from './storm-topology.js';

void runAsGuest(async () => {
  const { args, options } = JSON.parse(readFileSync(LAUNCH_FILE, 'utf8'));
  const { graph, definitions, run, hooks } = await loadForStorm(BUNDLE_FILE, args, {
    ...options,
    // JSON has no Infinity.
    messageTimeoutMs: options.messageTimeoutMs === null ? Infinity : options.messageTimeoutMs,
  });
  const { params, messageTimeoutMs, maxSpoutPending, maxTupleBytes, maxOverflowBytes } = run.settings;
  const { logger, onFailure } = hooks;
  const limits = { messageTimeoutMs, maxSpoutPending, maxTupleBytes, maxOverflowBytes };
  return {
    graph,
    definitions,
    options: { params, ...limits, ...(run.logs && { logger }), ...(onFailure && { onFailure }) },
  };
});
