// The pool's task in the Fastify case.

import { countPrimes } from '../../../examples/fastify/primes.js';

export default (limit: number) => ({ primes: countPrimes(limit) });
