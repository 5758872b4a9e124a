import { isUtf8 } from 'node:buffer';
import { WaterspoutError } from '../../base/errors.js';
import { recordParser } from '../../base/json-record.js';
import { type Decoding, fieldsOf, type KafkaRecord } from '../record.js';

type Decoded = Record<string, unknown>;

/** The decoder throws INVALID_TUPLE for a bad record. `emit` checks the types of the JSON's fields. */
export function decoderOf({ key, value, json }: Decoding): (record: KafkaRecord) => Decoded {
  const decode = (record: KafkaRecord): Decoded => ({
    topic: record.topic,
    partition: record.partition,
    offset: record.offset,
    timestamp: record.timestamp,
    key: key === 'text' ? textOf(record.key, 'key') : record.key,
    value: value === 'text' ? textOf(record.value, 'value') : record.value,
    headers: record.headers,
  });
  if (json === undefined) return key === 'text' || value === 'text' ? decode : (record) => record;

  const parse = recordParser(json, 'the value');
  const names = Object.keys(json);
  const optionalNames = names.filter((name) => typeof json[name] === 'string' && json[name].endsWith('?'));
  const recordNames = Object.keys(fieldsOf({})).filter((name) => !names.includes(name));
  return (record) => {
    const decoded = decode(record);
    const text = typeof decoded.value === 'string' ? decoded.value : textOf(record.value, 'value');
    if (text === null && optionalNames.length < names.length) {
      throw bad('the value is null. To take tombstones, make every field of json optional');
    }
    const tuple = parse(text === null ? '{}' : text.startsWith('\ufeff') ? text.slice(1) : text);
    // Its dead letter travels as a value, in which a field that was left out would stay undefined.
    for (const name of optionalNames) tuple[name] ??= null;
    for (const name of recordNames) tuple[name] = decoded[name];
    return tuple;
  };
}

function textOf(bytes: Buffer | null, part: string): string | null {
  if (bytes === null) return null;
  const text = bytes.toString();
  if (text.includes('\ufffd') && !isUtf8(bytes)) throw bad(`the ${part} is not UTF-8 text`);
  return text;
}

function bad(message: string): WaterspoutError {
  return new WaterspoutError('INVALID_TUPLE', message);
}
