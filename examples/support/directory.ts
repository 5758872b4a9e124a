// Stands in for a customer directory: an HTTP service that is slow, sometimes busy, and does not know everyone.

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const LATENCY_MS = 100;
const COUNTRIES = ['Chile', 'Ghana', 'Japan', 'Norway'];
const LAST_CUSTOMER = 497;

export async function startDirectory(): Promise<{ url: string; close(): Promise<void> }> {
  const asked = new Set<number>();
  const server = createServer(async ({ url = '' }, response) => {
    const customer = Number(url.replace('/customers/', ''));
    const isBusy = customer % 10 === 0 && !asked.has(customer);
    asked.add(customer);
    await sleep(LATENCY_MS);
    if (isBusy) response.writeHead(503).end();
    else if (customer > LAST_CUSTOMER) response.writeHead(404).end();
    else response.end(JSON.stringify({ country: COUNTRIES[customer % COUNTRIES.length] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server[Symbol.asyncDispose](),
  };
}
