import { LineCounter, parseDocument, type Scalar, visit, YAMLError, YAMLParseError } from 'yaml';
import { messageOf } from '../../base/preview.js';
import { float, integer } from '../wire/numbers.js';
import { Entry } from './entry.js';
import { refusal } from './refusal.js';

/** SnakeYAML allows 50. */
const MAX_NESTING = 100;
const TOO_DEEP = `it has more than ${MAX_NESTING} levels of nesting, or an alias within its anchor`;

/** Reads YAML as SnakeYAML does, which is version 1.1 with a few differences. */
export function parseYaml(text: string, path: string): Entry {
  // The library would quote the line of every error, which takes quadratic time where one long line has thousands.
  const places = { prettyErrors: false, lineCounter: new LineCounter() };
  try {
    const document = parseDocument(text, { version: '1.1', intAsBigInt: true, uniqueKeys: false, ...places });
    if (document.errors.length > 0) throw document.errors[0];
    const javaTag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (javaTag) throw javaTag;
    visit(document, {
      // The library would turn it into text, again at each level of keys within keys.
      Collection(role, { range }) {
        if (role === 'key')
          throw new YAMLParseError([range?.[0] ?? 0, 0], 'NON_STRING_KEY', 'a key must be text, not a list or a map');
      },
      Scalar(role, scalar) {
        if (role !== 'key') scalar.value = valueOfScalar(scalar);
        else if (typeof scalar.value !== 'symbol') scalar.value = scalar.source;
      },
    });
    const value = document.toJS();
    checkNesting(value, 0);
    visit(document, {
      Scalar(role, scalar) {
        if (role !== 'key' && scalar.value !== null) scalar.value = scalar.source;
      },
    });
    return new Entry(value, document.toJS(), path);
  } catch (error) {
    const problem = messageOf(error).trimEnd();
    const at = error instanceof YAMLError && places.lineCounter.linePos(error.pos[0]);
    const place = at ? ` at line ${at.line}, column ${at.col}` : '';
    throw refusal(
      `${path} is not valid YAML: ${problem.startsWith('Maximum call stack') ? TOO_DEEP : problem}${place}`,
    );
  }
}

function checkNesting(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return;
  if (depth === MAX_NESTING) throw new Error(TOO_DEEP);
  for (const item of value instanceof Map || value instanceof Set ? value : Object.values(value))
    checkNesting(item, depth + 1);
}

function valueOfScalar({ value, source = '' }: Scalar): unknown {
  // The library takes y and n for booleans, and "." and "e5" for numbers.
  if (/^[yn]$/i.test(source) || (Number.isNaN(value) && !/^\.nan$/i.test(source)) || value instanceof Date)
    return source;
  return typeof value === 'bigint' ? integer(value) : typeof value === 'number' ? float(value) : value;
}
