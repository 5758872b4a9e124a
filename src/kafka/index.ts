export { type KafkaBoltOptions, kafkaBolt } from './bolt.js';
export type { KafkaConnection, KafkaSasl } from './connection-options.js';
export type { KafkaHeader, KafkaRecord } from './record.js';
export { type KafkaSpoutOptions, kafkaSpout } from './spout.js';
