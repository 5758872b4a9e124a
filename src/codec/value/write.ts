import type { BatchWriter } from '../batch-writer.js';
import { block, lines, quote, type Source } from '../source.js';
import { elementAt, elementCode, kindOf, type Properties } from './kind.js';
import { isInt32, looksNumeric, tryWriteNumbers } from './number-arrays.js';
import type { Shape } from './shapes.js';
import { Site, type Walk } from './site.js';
import * as tags from './tags.js';
import { deeper } from './unsupported.js';

type Place = Site<BatchWriter, void>;

/** For one field. It checks as it goes, since a getter may give something new. If it throws, rewind `writer`. */
export function valueWriter(): (writer: BatchWriter, value: unknown) => void {
  const site = new Site(WRITING);
  return (writer, value) => site.visit(value, writer, 0, site);
}

function write(value: unknown, writer: BatchWriter, depth: number, site: Place): void {
  if (typeof value === 'string') writeString(writer, value);
  else if (typeof value === 'number') writeNumber(writer, value);
  else if (typeof value === 'boolean') writer.byte(value ? tags.TRUE : tags.FALSE);
  else if (value === null) writer.byte(tags.NULL);
  else if (value === undefined) writer.byte(tags.UNDEFINED);
  else if (typeof value === 'bigint') tagged(writer, tags.BIGINT).bigint(value);
  else writeComposite(value, writer, depth, site);
}

function writeString(writer: BatchWriter, value: string): void {
  tagged(writer, tags.STRING).string(value);
}

function writeNumber(writer: BatchWriter, value: number): void {
  if (isInt32(value)) writeInt32(writer, tags.INT32, value);
  else {
    const at = writer.reserve(9);
    writer.bytes[at] = tags.NUMBER;
    writer.view.setFloat64(at + 1, value, true);
  }
}

function writeInt32(writer: BatchWriter, tag: number, value: number): void {
  const at = writer.reserve(5);
  writer.bytes[at] = tag;
  writer.view.setInt32(at + 1, value, true);
}

function tagged(writer: BatchWriter, tag: number): BatchWriter {
  writer.byte(tag);
  return writer;
}

function writeComposite(value: unknown, writer: BatchWriter, depth: number, site: Place): void {
  const code = site.recall(value);
  if (code) return void code.handle(value as object, writer, deeper(depth));
  const kind = kindOf(value);
  if (kind === 'object') writeObject(value as Properties, writer, deeper(depth), site);
  else if (kind === 'array') writeArray(value as unknown[], writer, deeper(depth), site);
  else if (kind === 'bare') writePairs(tags.BARE_OBJECT, value as Properties, writer, deeper(depth), site);
  else if (kind === 'map') writeMap(value as Map<unknown, unknown>, writer, deeper(depth), site);
  else if (kind === 'set') writeElements(tags.SET, [...(value as Set<unknown>)], writer, deeper(depth), site);
  else if (kind === 'date') tagged(writer, tags.DATE).number((value as Date).getTime());
  else tagged(writer, kind === 'buffer' ? tags.BUFFER : tags.UINT8_ARRAY).blob(value as Uint8Array);
}

/** `site` is the container's. */
function writeMember(value: unknown, writer: BatchWriter, depth: number, site: Place): void {
  if (typeof value === 'object') site.inner.visit(value, writer, depth, site.inner);
  else write(value, writer, depth, site);
}

function writeArray(array: unknown[], writer: BatchWriter, depth: number, site: Place): void {
  if (looksNumeric(array) && tryWriteNumbers(writer, array)) return;
  const code = site.learnArray();
  if (code) code.handle(array, writer, depth);
  else writeElements(tags.ARRAY, array, writer, depth, site);
}

function writeElements(tag: number, array: unknown[], writer: BatchWriter, depth: number, site: Place): void {
  const count = array.length;
  writeInt32(writer, tag, count);
  for (let i = 0; i < count; i++) writeMember(elementAt(array, i), writer, depth, site);
}

function writeMap(map: Map<unknown, unknown>, writer: BatchWriter, depth: number, site: Place): void {
  // The count is filled in last, because a getter further down can add and delete entries.
  const countAt = tagged(writer, tags.MAP).reserve(4);
  let count = 0;
  for (const entry of map) {
    writeMember(entry[0], writer, depth, site);
    writeMember(entry[1], writer, depth, site);
    count++;
  }
  writer.view.setInt32(countAt, count, true);
}

function writeObject(object: Properties, writer: BatchWriter, depth: number, site: Place): void {
  const code = site.learnObject(object);
  if (code) code.handle(object, writer, depth);
  else writePairs(tags.OBJECT, object, writer, depth, site);
}

function writePairs(tag: number, object: Properties, writer: BatchWriter, depth: number, site: Place): void {
  const keys = Object.keys(object);
  writeInt32(writer, tag, keys.length);
  for (const key of keys) {
    writer.string(key);
    writeMember(object[key], writer, depth, site);
  }
}

/** Writes the shape's tag, with its keys if the batch lacks them. False if the batch has no tag left. */
function tryWriteShape(writer: BatchWriter, shape: Shape): boolean {
  const { shapes } = writer;
  if (shape.latestIndex >= shapes.length || shapes[shape.latestIndex] !== shape) return tryIntroduce(writer, shape);
  writer.byte(tags.FIRST_SHAPE + shape.latestIndex);
  return true;
}

function tryIntroduce(writer: BatchWriter, shape: Shape): boolean {
  const known = writer.shapes.indexOf(shape);
  if (known < 0 && writer.shapes.length === tags.SHAPES_PER_BATCH) return false;
  shape.latestIndex = known < 0 ? writer.shapes.push(shape) - 1 : known;
  if (known < 0) writer.byte(tags.NEW_SHAPE);
  writer.byte(tags.FIRST_SHAPE + shape.latestIndex);
  if (known < 0) writer.string(shape.json);
  return true;
}

function memberCode(site: string, source: Source): string {
  return lines(
    `if (typeof value === 'string') ${source.bind('writeString', writeString)}(writer, value);`,
    `else if (typeof value === 'number') ${source.bind('writeNumber', writeNumber)}(writer, value);`,
    `else if (typeof value === 'boolean') writer.byte(value ? ${tags.TRUE} : ${tags.FALSE});`,
    `else ${site}.visit(value, writer, depth, ${site});`,
  );
}

const WRITING: Walk<BatchWriter, void> = {
  general: write,
  context: 'writer',
  shapeCode: (shape, members, source) =>
    lines(
      `if (!${source.bind('tryWriteShape', tryWriteShape)}(writer, ${source.bind('shape', shape)}))`,
      `  return ${source.bind('writePairs', writePairs)}(${tags.OBJECT}, object, writer, depth, ${source.bind('overflow', overflow)});`,
      'let value;',
      ...shape.keys.map((key, index) => lines(`value = object[${quote(key)}];`, memberCode(members[index], source))),
    ),
  arrayCode: (elements, source) =>
    lines(
      'const count = array.length;',
      `${source.bind('writeInt32', writeInt32)}(writer, ${tags.ARRAY}, count);`,
      block('for (let i = 0; i < count; i++)', elementCode(source), memberCode(elements, source)),
    ),
};

/** The site of objects whose shape found no tag. */
const overflow = new Site(WRITING);
