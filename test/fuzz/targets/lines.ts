// The line cutter, in stripes and chunks. On any bytes it must agree with decoding them whole.

import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { BlockCutter } from '../../../src/io/block-cutter.js';
import { Encoding } from '../../../src/io/encoding.js';
import { LineCursor } from '../../../src/io/line-cursor.js';
import { isBadLine } from '../../../src/io/line-errors.js';
import { chunkBytes, chunksOf } from '../damage.js';

const ENCODERS = {
  'utf-8': (text) => Buffer.from(text),
  'utf-16le': (text) => Buffer.from(text, 'utf16le'),
  'utf-16be': (text) => Buffer.from(text, 'utf16le').swap16(),
};
// In UTF-16, U+0A41 beside U+4100 has the bytes of a line feed across two units.
const character = fc.constantFrom('a', ' ', 'é', '😀', '\u0a41', '\u4100', '\u010a', 'a\ufeff', '\r.');
const line = fc.tuple(fc.string({ unit: character }), fc.constantFrom(1, 1, 1, 40)).map(([text, n]) => text.repeat(n));

function* linesIn(bytes, { encoding, stripeBytes, ...sample }, maxLineBytes) {
  const format = { encoding: new Encoding(encoding), maxLineBytes };
  // Each stripe reads on to the end of its last line, so many narrow ones would take long.
  const widthBytes = stripeBytes * Math.ceil(bytes.length / 4000);
  for (let start = 0; start < bytes.length; start += widthBytes) {
    const [cutter, cursor] = [new BlockCutter({ start, end: start + widthBytes }, format), new LineCursor(format)];
    const blocks = [];
    for (const chunk of chunksOf(bytes.subarray(cutter.readFrom), sample.chunkBytes * Math.ceil(bytes.length / 500))) {
      blocks.push(...cutter.push(chunk));
      if (cutter.done) break;
    }
    for (const block of [...blocks, ...cutter.flush()]) {
      cursor.load(block);
      for (let text = cursor.next(); text !== undefined; text = cursor.next()) yield text;
    }
  }
}

/** Null if they must be refused. */
function plainLinesIn(bytes, encoding, maxLineBytes) {
  try {
    const texts = new TextDecoder(encoding, { fatal: true }).decode(bytes).split('\n');
    // Its lines would end in CR alone.
    if (texts.length === 1 && /\r./s.test(texts[0])) return null;
    if (texts.at(-1) === '') texts.pop();
    const bare = texts.map((text) => text.replace(/\r$/, ''));
    return bare.some((text) => ENCODERS[encoding](text).length > maxLineBytes) ? null : bare;
  } catch {
    return null;
  }
}

export default {
  samples: fc.record({
    lines: fc.array(line),
    encoding: fc.constantFrom(...Object.keys(ENCODERS)),
    mark: fc.constantFrom('', '\ufeff'),
    ending: fc.constantFrom('\n', '\r\n'),
    spareBytes: fc.constantFrom(0, 1, 2 ** 20),
    stripeBytes: fc.constantFrom(30, 1024, 2 ** 20),
    chunkBytes,
  }),
  tokens: ['\n', '\r', '\n\0', '\0\n', '\xef\xbb\xbf', '\xff\xfe', '\xed\xa0\x80', '\xd8', 'a'],
  write: ({ lines, encoding, mark, ending }) => ENCODERS[encoding](mark + lines.map((text) => text + ending).join('')),
  read(bytes, sample) {
    const { lines, encoding, spareBytes } = sample;
    const maxLineBytes = Math.max(1, ...lines.map((text) => ENCODERS[encoding](text).length)) + spareBytes;
    const plain = plainLinesIn(bytes, encoding, maxLineBytes);
    try {
      assert.deepEqual([...linesIn(bytes, sample, maxLineBytes)], plain);
    } catch (error) {
      assert(plain === null || !isBadLine(error), error.message);
      throw error;
    }
    return plain;
  },
  expected: ({ lines }) => lines,
  isRefusal: isBadLine,
};
