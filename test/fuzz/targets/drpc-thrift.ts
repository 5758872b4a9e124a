import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { DrpcError } from '../../../src/drpc/errors.js';
import { outcomeFrame, readCall, unknownMethodFrame } from '../../../src/drpc/thrift-messages.js';
import { FrameCutter } from '../../../src/drpc/thrift-wire.js';
import { CALL, frame } from '../../drpc/frames.js';
import { chunkBytes, chunksOf } from '../damage.js';

const MAX_FRAME_BYTES = 2 ** 20;
const text = fc.string({ unit: 'binary' });
const call = fc.record({ sequence: fc.integer(), name: text, args: text, unknown: fc.integer() });

function callsIn(bytes: Buffer, length: number) {
  const calls = [];
  const cutter = new FrameCutter(MAX_FRAME_BYTES, (reader) => calls.push(readCall(reader)));
  for (const chunk of chunksOf(bytes, length)) cutter.push(chunk);
  return calls.map((heard) => {
    for (const answer of [outcomeFrame(heard, heard.refusal ?? heard.args), unknownMethodFrame(heard)])
      assert.equal(answer.readInt32BE(0), answer.length - 4);
    return [heard.method, heard.sequence, heard.name, heard.args];
  });
}

export default {
  samples: fc.record({ calls: fc.array(call, { minLength: 1, maxLength: 3 }), chunkBytes }),
  // A struct, a list and a map that begin, and the old header with no version.
  tokens: ['\x0c\0\x09', '\x0f\0\x09\x0f\x7f\xff\xff\xff', '\x0d\0\x09\x02\x0c\x7f\xff\xff\xff', '\0\0\0\x01a\x01'],
  write: ({ calls }) =>
    Buffer.concat(
      calls.map(({ sequence, name, args, unknown }) =>
        frame(CALL, 'execute', sequence, { 1: name, 2: args, 3: { 1: unknown, 2: name } }),
      ),
    ),
  read(bytes, sample) {
    const calls = callsIn(bytes, sample.chunkBytes);
    assert.deepEqual(callsIn(bytes, Infinity), calls);
    return calls;
  },
  expected: ({ calls }) => calls.map(({ sequence, name, args }) => ['execute', sequence, name, args]),
  isRefusal: (error) =>
    error instanceof DrpcError || /^(?:A value|A frame|The message) (?:is|does) /.test(error.message),
};
