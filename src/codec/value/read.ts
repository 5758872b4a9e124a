import type { BatchReader } from '../batch-reader.js';
import { asUint8Array } from '../copy-bytes.js';
import { literalKey, Source } from '../source.js';
import type { Properties } from './kind.js';
import { readInt32Array, readNumberArray } from './number-arrays.js';
import { parseKeys } from './shapes.js';
import * as tags from './tags.js';

type ReadShape = (input: ValueReader) => Properties;

/** Several times what one sender can have hot. */
const MAX_COMPILED_SHAPES = 4096;

const valueReaders = new WeakMap<BatchReader, ValueReader>();
/** By the JSON of their keys, oldest first. */
const compiledShapes = new Map<string, ReadShape>();

export function readValue(reader: BatchReader): unknown {
  let input = valueReaders.get(reader);
  if (input === undefined) {
    input = new ValueReader(reader);
    valueReaders.set(reader, input);
  }
  input.newShapes = 0;
  return input.value();
}

/** Reads values from one BatchReader. */
class ValueReader {
  /** Defined by the value that is being read. Each may cost a compilation, so a stranger gets no more than a writer needs. */
  newShapes = 0;
  /** What each shape's tag stands for. A batch defines a tag before it uses it, so old entries do no harm. */
  private readonly shapes: ReadShape[] = [];

  constructor(private readonly reader: BatchReader) {}

  value(): unknown {
    const reader = this.reader;
    const tag = reader.byte();
    if (tag === tags.STRING) return reader.string();
    if (tag === tags.INT32) return reader.int32();
    if (tag === tags.NUMBER) return reader.number();
    return tag >= tags.FIRST_SHAPE ? this.shapes[tag - tags.FIRST_SHAPE](this) : this.other(tag);
  }

  private other(tag: number): unknown {
    const reader = this.reader;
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
        return this.elements();
      case tags.INT32_ARRAY:
        return readInt32Array(reader);
      case tags.NUMBER_ARRAY:
        return readNumberArray(reader);
      case tags.OBJECT:
        return Object.setPrototypeOf(this.pairs(), Object.prototype);
      case tags.BARE_OBJECT:
        return this.pairs();
      case tags.NEW_SHAPE:
        return this.newShape();
      case tags.BIGINT:
        return reader.bigint();
      case tags.DATE:
        return new Date(reader.number());
      case tags.BUFFER:
        return reader.blob();
      case tags.UINT8_ARRAY:
        return asUint8Array(reader.blob());
      case tags.SET:
        return new Set(this.elements());
      default:
        return this.map();
    }
  }

  private elements(): unknown[] {
    const array = new Array<unknown>(this.reader.count());
    for (let i = 0; i < array.length; i++) array[i] = this.value();
    return array;
  }

  private map(): Map<unknown, unknown> {
    const map = new Map<unknown, unknown>();
    for (let left = this.reader.count(); left > 0; left--) map.set(this.value(), this.value());
    return map;
  }

  /** With no prototype, `__proto__` is a key like any other, and V8 makes no hidden class for each new key. */
  private pairs(): Properties {
    const object: Properties = Object.create(null);
    for (let left = this.reader.count(); left > 0; left--) object[this.reader.string()] = this.value();
    return object;
  }

  private newShape(): Properties {
    if (++this.newShapes > tags.SHAPES_PER_BATCH) throw new RangeError('a value defines too many shapes');
    const index = this.reader.byte() - tags.FIRST_SHAPE;
    const json = this.reader.string();
    this.shapes[index] = compiledShapes.get(json) ?? compileRead(json);
    return this.shapes[index](this);
  }
}

function compileRead(json: string): ReadShape {
  const properties = parseKeys(json).map((key) => `${literalKey(key)}: input.value()`);
  const read = new Source().compile<ReadShape>(`return (input) => ({ ${properties.join(', ')} });`);
  if (compiledShapes.size === MAX_COMPILED_SHAPES) compiledShapes.delete(compiledShapes.keys().next().value as string);
  compiledShapes.set(json, read);
  return read;
}
