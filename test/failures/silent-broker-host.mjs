// Reads files while its eight tasks wait for a broker that has stopped answering, and prints how many calls that has.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { start, Topology } from 'waterspout';
import { kafkaSpout } from 'waterspout/kafka';

const TASKS = 8;
let waiting = 0;
const broker = createServer((socket) => socket.once('data', () => waiting++).on('close', () => waiting--));
await once(broker.listen(0, '127.0.0.1'), 'listening');

const topology = new Topology('silent', import.meta.url);
const brokers = [`127.0.0.1:${broker.address().port}`];
topology.spout('source', kafkaSpout({ brokers, topics: ['t'], group: 'g', parallelism: TASKS }));
// The pool is the whole process's, whichever thread the tasks are on.
void start(topology, { threads: 0 });
while (waiting < TASKS) await sleep(10);
for (let reads = 0; reads < 100; reads++) await readFile(new URL(import.meta.url));
console.log(waiting);
process.exit(0);
