// Reads files while its spout waits for a broker that has stopped answering, and says whether it still waits.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { start } from 'waterspout';
import build from './silent-broker.mjs';

const broker = createServer();
await once(broker.listen(0, '127.0.0.1'), 'listening');
const params = { port: broker.address().port };
void start(build(params), { threads: 1, params });

const [socket] = await once(broker, 'connection');
await once(socket, 'data');
for (let reads = 0; reads < 100; reads++) await readFile(new URL(import.meta.url));
console.log(socket.readyState);
process.exit(0);
