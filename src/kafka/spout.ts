import { isRecord } from '../base/is-record.js';
import { between } from '../base/option-rules.js';
import { type Fields, type None, type SourceOptions, type SpoutDefinition, value } from '../index.js';
import {
  checkOptions,
  FLAG,
  isTopicName,
  type KafkaConnection,
  NAME,
  oneOf,
  PASSED_ON,
  rule,
  TOPIC_NAME,
} from './connection-options.js';
import { loadTasks } from './load.js';
import { type Format, fieldsOf, type KafkaRecord, type SpoutFields } from './record.js';

export interface KafkaSpoutOptions<K extends Format = Format, V extends Format = Format, J extends Fields = Fields>
  extends KafkaConnection,
    SourceOptions {
  topics: string | readonly string[];
  /** The consumer group. Each task is a member. */
  group: string;
  /** Default 'bytes'. Text is UTF-8. */
  key?: K;
  /** Default 'bytes'. Text is UTF-8. */
  value?: V;
  /** Fields to read from the value, which must then be a JSON object. They join the record's own. */
  json?: J;
  /** Where a group with no committed offset starts. Default 'earliest'. */
  from?: 'earliest' | 'latest';
  /** Goes on past records that Kafka deleted before the group had read them. By default that ends the run. */
  skipDeleted?: boolean;
  /** Unique to this process in its group. A successor with the same id gets its partitions at once. */
  instanceId?: string;
  /** The longest time between commits. Default 1,000. */
  commitMs?: number;
  /** How long the group waits for a silent member. Default 45,000. */
  sessionTimeoutMs?: number;
  /** How long Kafka may be out of reach before the run ends. Default 120,000. */
  maxOutageMs?: number;
  /** Number of tasks, each on a thread of its own. Default 1. */
  parallelism?: number | 'auto';
}

const FORMAT = oneOf('bytes', 'text');
const HOUR_MS = 3_600_000;

const RULES = {
  topics: rule(`${TOPIC_NAME}, or an array of such`, (topics) => {
    const names = [topics].flat();
    return names.length > 0 && names.every(isTopicName);
  }),
  group: NAME,
  key: FORMAT,
  value: FORMAT,
  json: rule("the fields to read, such as { id: 'number' }", isRecord),
  from: oneOf('earliest', 'latest'),
  skipDeleted: FLAG,
  instanceId: rule('up to 240 letters, digits, dots, dashes and underscores', (id) => {
    return isTopicName(id) && id.length <= 240;
  }),
  commitMs: between(10, HOUR_MS),
  sessionTimeoutMs: between(100, HOUR_MS),
  maxOutageMs: rule('a number from 0, or Infinity', (limit) => typeof limit === 'number' && limit >= 0),
  parallelism: PASSED_ON,
  maxSpoutPending: PASSED_ON,
  retry: PASSED_ON,
};

/** A tracked tuple for each record. A partition's offset is committed up to its oldest record that is not acked. */
export function kafkaSpout<K extends Format = 'bytes', V extends Format = 'bytes', const J extends Fields = None>(
  options: KafkaSpoutOptions<K, V, J>,
): SpoutDefinition<SpoutFields<K, V, J>, None, unknown, KafkaRecord>;
export function kafkaSpout(options: KafkaSpoutOptions): SpoutDefinition<Fields, None, unknown, KafkaRecord> {
  checkOptions('kafkaSpout', options, RULES, ['topics', 'group']);
  const { parallelism, maxSpoutPending, retry } = options;
  return {
    output: fieldsOf(options),
    rejects: value(),
    parallelism,
    maxSpoutPending,
    retry,
    // No bolt shares its thread, so none can hold up its heartbeats.
    isolated: true,
    restartable: true,
    open: async (context, out) => (await loadTasks()).ConsumerTask.open(options, context, out),
  };
}
