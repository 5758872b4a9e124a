import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { inspect } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { Topology } from 'waterspout';
import { kafkaBolt, kafkaSpout } from 'waterspout/kafka';
import { rejectionOf } from '../support/placements.js';

// Nothing here connects to it.
const brokers = 'broker.invalid:9092';
const spout = (options) => kafkaSpout({ brokers, topics: 't', group: 'g', ...options });
const bolt = (options) => kafkaBolt({ inputs: [], brokers, topic: 't', value: () => null, ...options });
const sasl = { mechanism: 'PLAIN', username: 'me', password: 'hunter2' };

test.each([
  [spout, { brokers: undefined }, "brokers of kafkaSpout must be one or more addresses, each 'host:port'"],
  [spout, { brokers: ['a:1', 'b'] }, 'brokers of kafkaSpout must be'],
  [spout, { group: undefined }, 'group of kafkaSpout must be a string that is not empty, but is undefined'],
  [spout, { topics: [] }, "topics of kafkaSpout must be a topic's name"],
  [spout, { topics: 'a,b' }, "topics of kafkaSpout must be a topic's name"],
  [spout, { topic: 't' }, 'Unknown option "topic" of kafkaSpout. Did you mean "topics"?'],
  [spout, { value: 'json' }, "value of kafkaSpout must be one of 'bytes', 'text'"],
  [spout, { sasl: { mechanism: 'OAUTHBEARER' } }, 'sasl.token of kafkaSpout must be'],
  [spout, { sasl }, 'With PLAIN and no tls, kafkaSpout would send its secret as clear text'],
  [bolt, { sasl: { mechanism: 'OAUTHBEARER', token: 't' } }, 'Set tls: true, or tls: false to allow that'],
  [bolt, { value: undefined }, 'value of kafkaBolt must be a function of the tuple'],
  [bolt, { acks: 'leader', idempotent: true }, "needs acks: 'all'"],
  [bolt, { compression: 'brotli' }, 'compression of kafkaBolt must be one of'],
])('a bad option is refused by name: %$', (make, options, words) => {
  expect(() => make(options)).toThrow(words);
});

test.each([
  { brokers: 'kafka://me:hunter2@host:9092' },
  { sasl: 'me:hunter2' },
  { sasl: { ...sasl, password: ['hunter2'] } },
  { sasl: { ...sasl, pasword: 'hunter2' } },
  { sasl: { ...sasl, mechanism: 'plain' } },
  { tls: 'hunter2' },
])('an error about a secret does not show it: %$', async (options) => {
  const error = await rejectionOf((async () => spout(options))());
  expect(error.code).toBe('INVALID_OPTION');
  expect(inspect(error, { depth: Infinity })).not.toContain('hunter2');
});

test('neither the definitions nor the description hold a password', () => {
  const topology = new Topology('secret', import.meta.url);
  const source = topology.spout('in', spout({ sasl, tls: true }));
  topology.bolt('out', bolt({ sasl, tls: false, inputs: [source.shuffleGrouping()] }));
  const shown = inspect([topology, topology.describe()], { depth: Infinity, showHidden: true });
  expect(shown).toContain('headers');
  expect(shown).not.toContain('hunter2');
});

test('a typed proxy compiles, and each mistake in it is a compile error', () => {
  expect(String(execFileSync('npx', ['--no', '--', 'tsc', '--project', 'test/kafka/fixtures']))).toBe('');
});

test('a port that is not Kafka is named', async () => {
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .resume()
      .end('HTTP/1.1 400 Bad Request\r\n\r\n'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const address = `127.0.0.1:${server.address().port}`;
  const opening = bolt({ brokers: address }).open({ signal: new AbortController().signal });
  await expect(opening).rejects.toThrow(new RegExp(`Cannot reach Kafka at ${address}: .*Check the options`));
});
