import { inspect } from 'node:util';
import { expect } from 'vitest';
import { freePorts, HOST } from '../../../interop/kafka/broker.js';
import { ACCOUNT, LOGIN_MS, tokenFor } from '../../../interop/kafka/security.js';
import { rejectionOf } from '../../support/placements.js';
import { range } from '../../support/scenario.mjs';
import { failureOf, got, numbersIn, soon, withKafka } from './support.js';

const test = withKafka({ isSecure: true });

const secured = ({ brokers, certificate }, sasl = {}) => ({
  brokers: `${HOST}:${brokers[0].ports.secure}`,
  tls: { ca: certificate },
  sasl: { mechanism: 'PLAIN', ...ACCOUNT, ...sasl },
});

for (const mechanism of ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']) {
  test(`records go out and come back over TLS with ${mechanism}`, async ({ cluster, java, topic, read, write }) => {
    await java.create(topic);
    const connection = secured(cluster, { mechanism });
    const runs = [await write(connection, { count: 10 }), await read(connection)];
    await soon(() => numbersIn(got(runs[1]))).toEqual(range(10));
    expect(JSON.stringify(runs.map(({ notes }) => notes))).not.toContain(ACCOUNT.password);
  });

  test(`a wrong password for ${mechanism} is refused, and not shown`, async ({ cluster, read }) => {
    const error = await rejectionOf(read(secured(cluster, { mechanism, password: 'hunter2' })));
    expect(error.message).toMatch('SASL_AUTHENTICATION_FAILED');
    expect(inspect(error, { depth: Infinity, showHidden: true })).not.toContain('hunter2');
  });
}

const withToken = (cluster, token) => ({ ...secured(cluster), sasl: { mechanism: 'OAUTHBEARER', token } });

test('logins with a token are renewed under load, and no request notices', async (given) => {
  const { cluster, java, topic, read, write } = given;
  await java.create(topic);
  const reader = await read(withToken(cluster, tokenFor(60)), { tokenTakesMs: 100 });
  await soon(() => java.committed(topic, topic)).toEqual([0]);
  reader.notes.length = 0;
  let count = 0;
  for (const endAt = performance.now() + 2 * LOGIN_MS; performance.now() < endAt; count += 10) {
    await (await write(withToken(cluster, tokenFor(60)), { count: 10 })).app.done;
  }
  await soon(() => got(reader).length).toBe(count);
  expect(reader.values('login').length).toBeGreaterThan(2);
  expect(reader.notes.filter(({ level }) => level === 'warn')).toEqual([]);
});

test('a token that has expired is refused, and not shown', async ({ cluster, read }) => {
  const token = tokenFor(-60);
  const error = await rejectionOf(read(withToken(cluster, token)));
  expect(error.message).toMatch(/refused to take our token: SASL_AUTHENTICATION_FAILED .*invalid_token/);
  expect(inspect(error, { depth: Infinity, showHidden: true })).not.toContain(token);
});

test('a certificate that is not trusted is refused, and so is no TLS at all', async ({ cluster, write }) => {
  const failureWith = (tls) => failureOf(write({ ...secured(cluster), tls }, { count: 1 }));
  expect(await failureWith(true)).toMatch(/self.signed certificate/);
  expect(await failureWith(false)).toMatch('Check the options brokers, tls and sasl');
});

test('a broker that cannot be reached is named, and one that can is enough', async ({
  cluster,
  java,
  topic,
  read,
  write,
}) => {
  const closed = `${HOST}:${(await freePorts()).plain}`;
  expect(await failureOf(read({ brokers: closed }))).toMatch(`Cannot reach Kafka at ${closed}: connect ECONNREFUSED`);
  await java.create(topic);
  await (await write({ brokers: `${closed},${cluster.address}` }, { count: 3 })).app.done;
  expect(await java.size([topic])).toBe(3);
});

test('a missing topic stops the start, and is not created', async ({ java, topic, read, write }) => {
  for (const message of await Promise.all([failureOf(read()), failureOf(write({}, { count: 1 }))])) {
    expect(message).toMatch(`failed in open: Kafka has no topic "${topic}"`);
  }
  await expect(java.size([topic])).rejects.toThrow('UnknownTopicOrPartition');
});
