import type { BatchReader } from '../batch-reader.js';
import { asUint8Array } from '../copy-bytes.js';
import { block, lines, literalKey, Source } from '../source.js';
import type { Properties } from './kind.js';
import { readInt32Array, readNumberArray } from './number-arrays.js';
import { readKey } from './read-key.js';
import { parseKeys } from './shapes.js';
import * as tags from './tags.js';

type ReadShape = (reader: BatchReader) => Properties;

/** Several times what one sender can have hot. */
const MAX_COMPILED_SHAPES = 4096;

/** By the JSON of their keys, oldest first. */
const compiledShapes = new Map<string, ReadShape>();
/** Defined by the value that is being read. Each may cost a compilation, so a stranger gets no more than a writer needs. */
let newShapes = 0;

export function readValue(reader: BatchReader): unknown {
  newShapes = 0;
  return read(reader);
}

function read(reader: BatchReader): unknown {
  const tag = reader.byte();
  if (tag === tags.STRING) return reader.string();
  if (tag === tags.INT32) return reader.int32();
  if (tag === tags.NUMBER) return reader.number();
  return tag >= tags.FIRST_SHAPE ? reader.shapes[tag - tags.FIRST_SHAPE](reader) : readOther(reader, tag);
}

function readOther(reader: BatchReader, tag: number): unknown {
  switch (tag) {
    case tags.FALSE:
      return false;
    case tags.TRUE:
      return true;
    case tags.NULL:
      return null;
    case tags.UNDEFINED:
      return undefined;
    case tags.ARRAY:
      return readElements(reader);
    case tags.INT32_ARRAY:
      return readInt32Array(reader);
    case tags.NUMBER_ARRAY:
      return readNumberArray(reader);
    case tags.OBJECT:
      return Object.setPrototypeOf(readPairs(reader), Object.prototype);
    case tags.BARE_OBJECT:
      return readPairs(reader);
    case tags.NEW_SHAPE:
      return readNewShape(reader);
    case tags.BIGINT:
      return reader.bigint();
    case tags.DATE:
      return new Date(reader.number());
    case tags.BUFFER:
      return reader.blob();
    case tags.UINT8_ARRAY:
      return asUint8Array(reader.blob());
    case tags.SET:
      return new Set(readElements(reader));
    default:
      return readMap(reader);
  }
}

/** A literal is the quickest to make. */
function readElements(reader: BatchReader): unknown[] {
  const count = reader.count();
  if (count === 0) return [];
  if (count === 1) return [read(reader)];
  if (count === 2) return [read(reader), read(reader)];
  const array = new Array<unknown>(count);
  // An array that is stored as integers, then as doubles and then as anything calls V8's runtime at each change.
  array[0] = null;
  for (let i = 0; i < count; i++) array[i] = read(reader);
  return array;
}

function readMap(reader: BatchReader): Map<unknown, unknown> {
  const map = new Map<unknown, unknown>();
  for (let left = reader.count(); left > 0; left--) map.set(read(reader), read(reader));
  return map;
}

/** With no prototype, `__proto__` is a key like any other, and V8 makes no hidden class for each new key. */
function readPairs(reader: BatchReader): Properties {
  const object: Properties = Object.create(null);
  for (let left = reader.count(); left > 0; left--) object[readKey(reader)] = read(reader);
  return object;
}

function readNewShape(reader: BatchReader): Properties {
  if (++newShapes > tags.SHAPES_PER_BATCH) throw new RangeError('a value defines too many shapes');
  const index = reader.byte() - tags.FIRST_SHAPE;
  const json = reader.string();
  const readShape = compiledShapes.get(json) ?? compileRead(json);
  reader.shapes[index] = readShape;
  return readShape(reader);
}

/** `read` written out, so that each key has branches and calls of its own. */
const MEMBER_CODE = [
  `(tag = bytes[reader.at++]) === ${tags.STRING} ? reader.string()`,
  `tag === ${tags.INT32} ? view.getInt32((reader.at += 4) - 4, true)`,
  `tag === ${tags.NUMBER} ? view.getFloat64((reader.at += 8) - 8, true)`,
  `tag === ${tags.TRUE} || tag === ${tags.FALSE} ? tag === ${tags.TRUE}`,
  `tag === ${tags.ARRAY} ? readElements(reader)`,
  `tag >= ${tags.FIRST_SHAPE} ? shapes[tag - ${tags.FIRST_SHAPE}](reader)`,
  'readOther(reader, tag)',
].join(' : ');

function compileRead(json: string): ReadShape {
  const source = new Source();
  source.bind('readElements', readElements);
  source.bind('readOther', readOther);
  const properties = parseKeys(json).map((key) => `${literalKey(key)}: ${MEMBER_CODE},`);
  const readShape = source.compile<ReadShape>(
    block(
      'return (reader) =>',
      lines('const { bytes, view, shapes } = reader;', 'let tag;', block('return', ...properties)),
    ),
  );
  if (compiledShapes.size === MAX_COMPILED_SHAPES) compiledShapes.delete(compiledShapes.keys().next().value as string);
  compiledShapes.set(json, readShape);
  return readShape;
}
