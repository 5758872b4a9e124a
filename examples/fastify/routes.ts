import type { FastifyInstance } from 'fastify';

export interface Counter {
  count(limit: number): Promise<{ primes: number }>;
  /** Whether this error means that the client should come back later. */
  isBusy(error: unknown): boolean;
}

const params = { type: 'object', properties: { limit: { type: 'integer', minimum: 0, maximum: 2_000_000 } } };

export function addRoutes(server: FastifyInstance, counter: Counter): void {
  // Answers at once however busy the threads are, since the event loop does none of their work.
  server.get('/health', async () => ({ ok: true }));

  server.get<{ Params: { limit: number } }>('/primes/:limit', { schema: { params } }, async (request, reply) => {
    try {
      return await counter.count(request.params.limit);
    } catch (error) {
      if (!counter.isBusy(error)) throw error;
      return reply.code(503).header('retry-after', 1).send({ error: 'Busy. Try again in a second.' });
    }
  });
}
