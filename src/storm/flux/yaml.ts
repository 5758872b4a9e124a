import { parseDocument, type Scalar, visit } from 'yaml';
import { messageOf } from '../../base/preview.js';
import { float, integer } from '../wire/numbers.js';
import { Entry } from './entry.js';
import { refusal } from './refusal.js';

/** Reads YAML as SnakeYAML does, which is version 1.1 with a few differences. */
export function parseYaml(text: string, path: string): Entry {
  const document = parseDocument(text, { version: '1.1', intAsBigInt: true, uniqueKeys: false });
  try {
    if (document.errors.length > 0) throw document.errors[0];
    const javaTag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (javaTag) throw javaTag;
    visit(document, {
      Scalar(role, scalar) {
        if (role !== 'key') scalar.value = valueOfScalar(scalar);
        else if (typeof scalar.value !== 'symbol') scalar.value = scalar.source;
      },
    });
    const value = document.toJS();
    visit(document, {
      Scalar(role, scalar) {
        if (role !== 'key' && scalar.value !== null) scalar.value = scalar.source;
      },
    });
    return new Entry(value, document.toJS(), path);
  } catch (error) {
    throw refusal(`${path} is not valid YAML: ${messageOf(error).trimEnd()}`);
  }
}

function valueOfScalar({ value, source = '' }: Scalar): unknown {
  // The library takes y and n for booleans, and "." and "e5" for numbers.
  if (/^[yn]$/i.test(source) || (Number.isNaN(value) && !/^\.nan$/i.test(source)) || value instanceof Date)
    return source;
  return typeof value === 'bigint' ? integer(value) : typeof value === 'number' ? float(value) : value;
}
