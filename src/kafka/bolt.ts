import { between, invalidOption } from '../base/option-rules.js';
import type { BoltDefinition, None, Subscription, TupleOf } from '../index.js';
import {
  checkOptions,
  FLAG,
  isTopicName,
  type KafkaConnection,
  oneOf,
  PASSED_ON,
  rule,
  TOPIC_NAME,
} from './connection-options.js';
import { loadTasks } from './load.js';

/** Text is written as UTF-8. */
export type Data = string | Uint8Array | null;
export type Headers = readonly (readonly [name: string, value: Data])[] | Readonly<Record<string, Data>>;

export interface KafkaBoltOptions<T> extends KafkaConnection {
  topic: string | ((tuple: T) => string);
  /** Null is a tombstone. */
  value(tuple: T): Data;
  /** Decides the partition, as in the Java client. */
  key?(tuple: T): Data | undefined;
  headers?(tuple: T): Headers | undefined;
  /** In milliseconds since 1970. Default: now. */
  timestamp?(tuple: T): number | undefined;
  /** In place of the key's. */
  partition?(tuple: T): number | undefined;
  /** Who must have a record before its tuple is acked. Default 'all': every replica that is in sync. */
  acks?: 'all' | 'leader';
  /** A request that is sent again writes nothing twice. On by default, unless `acks` is 'leader'. */
  idempotent?: boolean;
  /** Default 'none'. */
  compression?: 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd';
  /** By default a record is sent at once, with all that has come while the last request was under way. */
  batch?: { maxSize?: number; lingerMs?: number };
  /** How long a record is tried before its tuple fails. Default 120,000. */
  deliveryTimeoutMs?: number;
  /** Default 1. Subscribe with `fieldsGrouping` to keep a key's order over several tasks. */
  parallelism?: number | 'auto';
}

const DELIVERY_TIMEOUT_MS = 120_000;
const DAY_MS = 86_400_000;

const isFunction = (given: unknown) => typeof given === 'function';
const OF_TUPLE = rule('a function of the tuple', isFunction);

const RULES = {
  inputs: PASSED_ON,
  topic: rule(`${TOPIC_NAME}, or a function of the tuple`, (topic) => isTopicName(topic) || isFunction(topic)),
  value: OF_TUPLE,
  key: OF_TUPLE,
  headers: OF_TUPLE,
  timestamp: OF_TUPLE,
  partition: OF_TUPLE,
  acks: oneOf('all', 'leader'),
  idempotent: FLAG,
  compression: oneOf('none', 'gzip', 'snappy', 'lz4', 'zstd'),
  batch: PASSED_ON,
  deliveryTimeoutMs: between(100, DAY_MS),
  parallelism: PASSED_ON,
};

/** Writes a record for each tuple, and acks the tuple once the broker has acked the record. */
export function kafkaBolt<const Subs extends readonly Subscription<unknown>[]>(
  options: { inputs: Subs } & KafkaBoltOptions<TupleOf<Subs>>,
): { inputs: Subs } & BoltDefinition<TupleOf<Subs>, None, None> {
  checkOptions<{ inputs: Subs } & KafkaBoltOptions<TupleOf<Subs>>>('kafkaBolt', options, RULES, ['topic', 'value']);
  const { inputs, batch, parallelism, deliveryTimeoutMs = DELIVERY_TIMEOUT_MS } = options;
  if (options.idempotent && options.acks === 'leader') {
    throw invalidOption("The option idempotent of kafkaBolt needs acks: 'all'");
  }
  return {
    inputs,
    batch,
    parallelism,
    restartable: true,
    // It has no tick, but a tree that it holds gets that much longer.
    tickMs: deliveryTimeoutMs,
    open: async (context) => (await loadTasks()).ProducerTask.open({ ...options, deliveryTimeoutMs }, context),
  };
}
