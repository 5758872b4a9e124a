// A sender that uses a pool of blocks sends each again and again. If the receiver's view of one is collected between
// two visits, V8 counts the next view as new memory, which brings on the next collection, and so on without end.
// So the view of a block that has come back after a collection is kept for a while.

import { setTimeout } from 'node:timers';

const KEPT_MS = 1000;
const MOST_KEPT_BYTES = 256 * 1024 * 1024;

let kept: ArrayBuffer[] = [];
let keptBytes = 0;

export function keepRegular(block: ArrayBuffer): void {
  if (keptBytes + block.byteLength > MOST_KEPT_BYTES) return;
  if (kept.push(block) === 1) setTimeout(letGo, KEPT_MS).unref();
  keptBytes += block.byteLength;
}

function letGo(): void {
  kept = [];
  keptBytes = 0;
}
