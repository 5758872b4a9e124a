// What we read of Kafka's protocol ourselves: a subscription, an assignment and the answer to a fetch.

import { Reader, Writer } from '@platformatic/kafka';
import * as fc from 'fast-check';
import { KafkaError } from '../../../src/kafka/client/errors.js';
import { fetchApi, writeList } from '../../../src/kafka/client/record-apis.js';
import {
  decodeAssignment,
  encodeAssignment,
  encodeSubscription,
  topicsIn,
} from '../../../src/kafka/consumer/assignment.js';

const plain = (fields) => fc.record(fields, { noNullPrototype: true });
const shares = fc.array(
  plain({ topic: fc.stringMatching(/^[\w.-]{1,9}$/), indexes: fc.array(fc.nat(), { maxLength: 3 }) }),
);

/** The API hands its connection the parser of the answer. */
let parseFetch = null;
fetchApi({ send: (_key, _version, _request, parse) => (parseFetch = parse) }, []);

function fetchAnswer(given): Buffer {
  const writer = Writer.create().appendInt32(0).appendInt16(0).appendInt32(0);
  const writePartition = (index) => {
    writer.appendInt32(index).appendInt16(0).appendInt64(9n).appendInt64(8n).appendInt64(0n);
    writeList(writer, [7n], (number) => writer.appendInt64(number).appendInt64(number));
    writer.appendBytes(Buffer.from(String(index)), false);
  };
  return writeList(writer, given, ({ topic, indexes }) =>
    writeList(writer.appendString(topic, false), indexes, writePartition),
  ).buffer;
}

const topicsOf = (given) => given.map(({ topic }) => topic);
const assignmentOf = (given) => ({ shares: given, counts: given.map(({ indexes }) => indexes.length) });

const MESSAGES = {
  subscription: { write: (given) => encodeSubscription(topicsOf(given), 1), read: topicsIn, expected: topicsOf },
  assignment: {
    write: (given) => encodeAssignment(assignmentOf(given)),
    read: decodeAssignment,
    expected: assignmentOf,
  },
  fetch: {
    write: fetchAnswer,
    read: (bytes) =>
      parseFetch(0, 1, 10, Reader.from(bytes)).partitions.map(({ topic, index, batches }) => [
        topic,
        index,
        `${batches}`,
      ]),
    expected: (given) => given.flatMap(({ topic, indexes }) => indexes.map((index) => [topic, index, `${index}`])),
  },
};

export default {
  samples: fc.record({ kind: fc.constantFrom(...Object.keys(MESSAGES)), shares }),
  tokens: ['\xff\xfe', '\x7f\xff\xff\xff\xff\xfe', '\xff\xff\xff\xd2'],
  write: (sample) => MESSAGES[sample.kind].write(sample.shares),
  read: (bytes, { kind }) => MESSAGES[kind].read(bytes),
  expected: (sample) => MESSAGES[sample.kind].expected(sample.shares),
  isRefusal: (error) => error instanceof KafkaError,
};
