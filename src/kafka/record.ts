// What a tuple from Kafka looks like.

import { type Codec, type Fields, type Tuple, value } from '../index.js';

/** Headers keep their order, and a name may repeat. */
export type KafkaHeader = readonly [name: string, value: Buffer | null];

export type Format = 'bytes' | 'text';

type FieldOf<F extends Format> = F extends 'text' ? 'string?' : 'bytes?';

type RecordFields<K extends Format, V extends Format> = {
  topic: 'string';
  partition: 'int32';
  offset: 'number';
  timestamp: 'number';
  key: FieldOf<K>;
  value: FieldOf<V>;
  headers: Codec<readonly KafkaHeader[]>;
};

/** A field of the JSON takes the place of the record's field of that name. */
export type SpoutFields<K extends Format, V extends Format, J extends Fields> = Omit<RecordFields<K, V>, keyof J> & J;

/** A record as it is stored. It is the `tuple` of the dead letter of one that could not be decoded. */
export type KafkaRecord = Tuple<RecordFields<'bytes', 'bytes'>>;

export interface Decoding {
  readonly key?: Format;
  readonly value?: Format;
  readonly json?: Fields;
}

export function fieldsOf(decoding: Decoding): Fields {
  const fieldOf = (format: Format | undefined) => (format === 'text' ? 'string?' : 'bytes?');
  return {
    topic: 'string',
    partition: 'int32',
    offset: 'number',
    timestamp: 'number',
    key: fieldOf(decoding.key),
    value: fieldOf(decoding.value),
    headers: value(),
    ...decoding.json,
  };
}
