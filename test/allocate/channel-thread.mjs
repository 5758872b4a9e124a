// Offers fresh mebibytes until the channel is full, says how many, and ends.

import { parentPort, workerData } from 'node:worker_threads';
import { Channel } from 'waterspout/channel';
import { filled } from './memory.mjs';

const writer = Channel.open(workerData.handle).writer();
let n = 0;
while (n < workerData.most && writer.offer({ n, payload: filled(n) })) n++;
parentPort.postMessage(n);
await writer.close();
