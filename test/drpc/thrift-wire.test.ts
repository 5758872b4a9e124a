import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCall } from '../../src/drpc/thrift-messages.js';
import { FrameCutter } from '../../src/drpc/thrift-wire.js';
import { execute, int32, sized } from './frames.js';

const SEEDED = { seed: 1, numRuns: 500 };
const hex = (digits) => Buffer.from(digits.replaceAll(' ', ''), 'hex');
const text = (content) => sized(Buffer.from(content));
const withFields = (...fields) =>
  sized(Buffer.concat([hex('80010001'), text('execute'), int32(1), ...fields, hex('0b 0002'), text('a'), hex('00')]));

function callsIn(...chunks) {
  const calls = [];
  const cutter = new FrameCutter(2 ** 20, (frame) => calls.push(readCall(frame)));
  for (const chunk of chunks) cutter.push(chunk);
  return calls;
}

test('calls are the same wherever their bytes are cut', async () => {
  const word = fc.string({ unit: 'binary' });
  const call = fc.record({ sequence: fc.integer(), name: word, args: word });
  const property = fc.property(fc.array(call), fc.array(fc.nat(400)), (calls, cuts) => {
    const bytes = Buffer.concat(calls.map(({ sequence, name, args }) => execute(sequence, name, args)));
    const edges = [0, ...cuts.sort((one, other) => one - other)];
    expect(callsIn(...edges.map((edge, index) => bytes.subarray(edge, edges[index + 1])))).toMatchObject(calls);
  });
  await fc.assert(property, SEEDED);
});

test('a client from before versions is understood', () => {
  const old = sized(Buffer.concat([text('execute'), hex('01'), int32(9), hex('0b 0001'), text('f'), hex('00')]));
  expect(callsIn(old)).toMatchObject([{ method: 'execute', sequence: 9, name: 'f', args: '' }]);
});

test.for([
  ['bool', '02 0009 01'],
  ['byte', '03 0009 ff'],
  ['double', '04 0009 4000000000000000'],
  ['i16', '06 0009 0001'],
  ['i64', '0a 0009 0000000000000001'],
  ['binary', '0b 0009 00000002 fffe'],
  ['map', '0d 0009 0b 08 00000001 00000001 61 00000007'],
  ['set', '0e 0009 06 00000002 0001 0002'],
  ['list of structs', '0f 0009 0c 00000002 00 02 0001 01 00'],
  ['uuid', `10 0009 ${'ab'.repeat(16)}`],
])('an unknown %s is skipped', ([, field]) => {
  expect(callsIn(withFields(hex(field)))).toMatchObject([{ args: 'a' }]);
});

test.for([
  ['an unknown type', '07 0009'],
  ['a negative length', '0b 0009 ffffffff'],
  ['a string that runs into the next frame', '0b 0001 00000010'],
  ['more items than bytes', '0f 0009 03 7fffffff'],
  ['items of no size', '0f 0009 00 7fffffff'],
  ['endless nesting', '0c 0009'.repeat(100_000)],
])('a frame with %s is refused', ([, field]) => {
  const bytes = Buffer.concat([withFields(hex(field)), withFields()]);
  expect(() => callsIn(bytes)).toThrow(/does not fit|too deeply/);
});

test('damage to a frame is refused, or gives text from within that frame', async () => {
  const damage = fc.array(fc.tuple(fc.integer({ min: 4, max: 45 }), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const property = fc.property(damage, (changes) => {
    const bytes = Buffer.concat([execute(1, 'exclaim', 'hello'), int32(1000), Buffer.from('BEYOND'.repeat(50))]);
    for (const [at, byte] of changes) bytes[at] = byte;
    let outcome = '';
    try {
      outcome = JSON.stringify(callsIn(bytes));
    } catch (error) {
      expect(error.message).toMatch(/does not fit|not a call|not valid text/);
    }
    expect(outcome).not.toContain('BEYOND');
  });
  await fc.assert(property, SEEDED);
});
