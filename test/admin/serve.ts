import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { serveAdmin } from 'waterspout/admin';
import { Run } from '../support/run.js';

export const TOKEN = 'the-token-of-these-tests';
export const bearer = (token = TOKEN) => ({ authorization: `Bearer ${token}` });

/** `fetch` would not send a Host of our choice. */
export async function ask(port, path, headers = {}, method = 'GET', body = undefined) {
  const [response] = await once(
    request({ host: '127.0.0.1', port, path, method, headers, agent: false }).end(body),
    'response',
  );
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** A scenario, and its admin endpoint, which listens before the run has `started`. */
export async function serve(build, scenario, { options = { threads: 1 }, ...admin } = {}) {
  const run = new Run(build, scenario, options);
  const started = run.start().then(() => run.app);
  onTestFinished(() => started.then(() => run.dispose()));
  const server = await serveAdmin(started, { listen: 0, ...admin });
  const { port } = server.address;
  return {
    ...{ run, started, server, port },
    get: (path, headers) => ask(port, path, headers),
    post: (path, headers, body) => ask(port, path, headers, 'POST', body),
  };
}

export async function serveStarted(...args) {
  const served = await serve(...args);
  await served.started;
  return served;
}
