// A Fastify server that hands CPU-heavy requests to a topology, sheds load with 503, and shuts down cleanly.
//
//   npx tsx examples/fastify/main.ts
//   curl localhost:3000/primes/1000000

import Fastify, { LogController } from 'fastify';
import { start } from 'waterspout';
import { counterOn } from './counter.js';
import { addRoutes } from './routes.js';
import topology from './topology.js';

const server = Fastify({ logger: true, logController: new LogController({ disableRequestLogging: true }) });
const app = await start(topology, { logger: server.log });
addRoutes(server, counterOn(app));

// A connection that is kept alive after its last answer would hold the shutdown up.
server.addHook('onSend', async (_request, reply) => {
  if (!server.server.listening) reply.header('connection', 'close');
});
// Fastify runs this once the requests under way have been answered.
server.addHook('onClose', () => app.stop());
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => server.close());

await server.listen({ host: '127.0.0.1', port: Number(process.env.PORT ?? 3000) });
// If the run fails, this ends the process with its error.
await app.done;
