// For node --import. It ends standard error with the process's peak resident memory, in KiB. Linux only.
// `resourceUsage().maxRSS` will not do: it starts at the peak of the process that launched this one.

import { readFileSync, writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  process.on('exit', () => writeSync(2, `\n${/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]}`));
}
