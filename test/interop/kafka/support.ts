import { afterAll, beforeAll, expect, test } from 'vitest';
import { KafkaCluster } from '../../../interop/kafka/cluster.js';
import { rejectionOf } from '../../support/placements.js';
import { Run } from '../../support/run.js';
import { range } from '../../support/scenario.mjs';
import scenarios from './scenarios.mjs';

export const soon = (read) => expect.poll(read, { timeout: 90_000, interval: 50 });

export const numbered = (count, from = 0) => range(count).map((n) => ({ key: `k${from + n}`, value: `${from + n}` }));

/** The tuples that a run of `reading` has had. */
export const got = (run) => run.values('got').flat();
export const numbersIn = (records) => records.map(({ value }) => Number(String(value)));

export async function lagOf(run) {
  const lags = (await run.app.metrics()).gauges.filter(({ name }) => name === 'kafka_lag');
  return Object.fromEntries(lags.map(({ labels, value }) => [labels.partition, value]));
}

/** The causes that the spout gives. */
export async function stallsOf(run) {
  const { gauges } = await run.app.metrics();
  return gauges.filter(({ name, value }) => name === 'stalled' && value > 0).map(({ labels }) => labels.cause);
}

/** Starts a cluster for this file. Gives a `test` whose body gets a name for its topic and group, and ways to run. */
export function withKafka(clusterOptions = {}) {
  let cluster: KafkaCluster;
  let tests = 0;
  beforeAll(async () => {
    cluster = await KafkaCluster.start(clusterOptions);
  });
  afterAll(() => cluster?.stop());

  return (title, body) =>
    test(title, ({ onTestFinished }) => {
      const topic = `topic${tests++}`;
      const brokers = cluster.address;
      const launch = (scenario, params, options) => {
        const run = new Run(scenarios, scenario, { threads: 0, ...options, params });
        onTestFinished(() => run.dispose());
        return run.start();
      };
      return body({
        cluster,
        java: cluster.client,
        topic,
        launch,
        read: (spout = {}, params = {}, options = {}) =>
          launch(
            'reading',
            { spout: { brokers, topics: topic, group: topic, commitMs: 50, ...spout }, ...params },
            options,
          ),
        write: (bolt = {}, params = {}, options = {}) =>
          launch('writing', { bolt: { brokers, topic, ...bolt }, ...params }, options),
      });
    });
}

/** The message of the error that a run starts or ends with. */
export async function failureOf(starting) {
  return (await rejectionOf(starting.then((run) => run.app.done))).message;
}
