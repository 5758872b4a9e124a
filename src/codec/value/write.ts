import type { BatchWriter } from '../batch-writer.js';
import { block, quote, Source } from '../source.js';
import { elementAt, kindOf, type Properties } from './kind.js';
import { looksNumeric, tryWriteNumbers } from './number-arrays.js';
import { expectedShape, hotShape, ROOT, type Shape, type Site } from './shapes.js';
import * as tags from './tags.js';
import { deeper } from './unsupported.js';

const valueWriters = new WeakMap<BatchWriter, ValueWriter>();

/** Checks as it goes, since a getter may give something new. If it throws, the caller must rewind `writer`. */
export function writeValue(writer: BatchWriter, value: unknown): void {
  let out = valueWriters.get(writer);
  if (out === undefined) {
    out = new ValueWriter(writer);
    valueWriters.set(writer, out);
  }
  out.value(value, 0, ROOT);
}

/** Writes values to one BatchWriter, and remembers which shapes its batch has spelt out. */
export class ValueWriter {
  private readonly shapes: Shape[] = [];
  private shapeCount = 0;
  private edition = 0;

  constructor(private readonly writer: BatchWriter) {}

  value(value: unknown, depth: number, site: Site): void {
    if (typeof value === 'string') this.string(value);
    else if (typeof value === 'number') this.number(value);
    else if (typeof value === 'boolean') this.writer.byte(value ? tags.TRUE : tags.FALSE);
    else if (value === null) this.writer.byte(tags.NULL);
    else if (value === undefined) this.writer.byte(tags.UNDEFINED);
    else if (typeof value === 'bigint') this.tagged(tags.BIGINT).bigint(value);
    else this.composite(value, depth, site);
  }

  string(value: string): void {
    this.tagged(tags.STRING).string(value);
  }

  number(value: number): void {
    if (Object.is(value | 0, value)) this.tagged(tags.INT32).int32(value);
    else this.tagged(tags.NUMBER).number(value);
  }

  private tagged(tag: number): BatchWriter {
    this.writer.byte(tag);
    return this.writer;
  }

  private composite(value: unknown, depth: number, site: Site): void {
    const shape = expectedShape(value, site);
    if (shape !== null && this.tryShaped(shape, value as Properties, deeper(depth))) return;
    const kind = kindOf(value);
    if (kind === 'object') this.object(value as Properties, deeper(depth), site);
    else if (kind === 'array') this.array(value as unknown[], deeper(depth), site);
    else if (kind === 'bare')
      this.pairs(tags.BARE_OBJECT, value as Properties, Object.keys(value as object), deeper(depth), site);
    else if (kind === 'map') this.map(value as Map<unknown, unknown>, deeper(depth), site);
    else if (kind === 'set') this.elements(tags.SET, [...(value as Set<unknown>)], deeper(depth), site);
    else if (kind === 'date') this.tagged(tags.DATE).number((value as Date).getTime());
    else this.tagged(kind === 'buffer' ? tags.BUFFER : tags.UINT8_ARRAY).blob(value as Uint8Array);
  }

  private array(array: unknown[], depth: number, site: Site): void {
    if (!(looksNumeric(array) && tryWriteNumbers(this.writer, array))) this.elements(tags.ARRAY, array, depth, site);
  }

  private elements(tag: number, array: unknown[], depth: number, site: Site): void {
    const count = array.length;
    this.tagged(tag).int32(count);
    for (let i = 0; i < count; i++) this.value(elementAt(array, i), depth, site);
  }

  private map(map: Map<unknown, unknown>, depth: number, site: Site): void {
    // The count is filled in last, because a getter further down can add and delete entries.
    const countAt = this.tagged(tags.MAP).reserve(4);
    let count = 0;
    for (const [key, value] of map) {
      this.value(key, depth, site);
      this.value(value, depth, site);
      count++;
    }
    this.writer.view.setInt32(countAt, count, true);
  }

  private object(object: Properties, depth: number, site: Site): void {
    const keys = Object.keys(object);
    const shape = hotShape(keys, site);
    if (shape === null || !this.tryShaped(shape, object, depth)) this.pairs(tags.OBJECT, object, keys, depth, site);
  }

  private tryShaped(shape: Shape, object: Properties, depth: number): boolean {
    if (!this.tryShapeTag(shape)) return false;
    shape.write ??= compileWrite(shape);
    shape.write(this, object, depth);
    return true;
  }

  private pairs(tag: number, object: Properties, keys: readonly string[], depth: number, site: Site): void {
    this.tagged(tag).int32(keys.length);
    for (const key of keys) {
      this.writer.string(key);
      this.value(object[key], depth, site);
    }
  }

  /** Writes the shape's tag, with its keys if the batch lacks them. False if the batch has no tag left. */
  private tryShapeTag(shape: Shape): boolean {
    if (this.edition !== this.writer.edition) {
      this.edition = this.writer.edition;
      this.shapeCount = 0;
    }
    for (let index = 0; index < this.shapeCount; index++) {
      if (this.shapes[index] !== shape) continue;
      this.writer.byte(tags.FIRST_SHAPE + index);
      return true;
    }
    if (this.shapeCount === tags.SHAPES_PER_BATCH) return false;
    shape.json ??= JSON.stringify(shape.keys);
    this.tagged(tags.NEW_SHAPE).byte(tags.FIRST_SHAPE + this.shapeCount);
    this.writer.string(shape.json);
    this.shapes[this.shapeCount++] = shape;
    return true;
  }
}

function compileWrite({ keys, sites }: Shape): NonNullable<Shape['write']> {
  const source = new Source();
  return source.compile(
    block(
      'return (out, object, depth) =>',
      'let value;',
      ...keys.flatMap((key, index) => [
        `value = object[${quote(key)}];`,
        `if (typeof value === 'number') out.number(value); else if (typeof value === 'string') out.string(value); else out.value(value, depth, ${source.bind('site', sites[index])});`,
      ]),
    ),
  );
}
