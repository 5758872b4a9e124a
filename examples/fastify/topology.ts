// Every thread imports this module, so it only declares. `main.ts` starts it.

import { Topology } from 'waterspout';
import { countPrimes } from './primes.js';

const topology = new Topology('primes', import.meta.url);

// At most 256 requests are with the threads, and 256 wait behind those. Any more are refused at once.
const requests = topology.input('requests', { output: { limit: 'int32' }, maxSpoutPending: 256, maxQueued: 256 });

const counts = topology.bolt('count', {
  inputs: [requests.localOrShuffleGrouping()],
  output: { primes: 'int32' },
  parallelism: 'auto',
  restartable: true,
  open: () => ({ execute: ({ limit }, out) => out.emit({ primes: countPrimes(limit) }) }),
});

export const primesBelow = topology.rpc('primes-below', requests, counts);

export default topology;
