import { expect, test } from 'vitest';
import { testBolt, testSpout } from '../../src/testing/index.js';

const bolt = (task, definition = {}) => testBolt({ ...definition, open: () => task }, { input: {} });
const spout = (task) => testSpout({ open: () => task });
const execute = () => {};
function* generator() {}
async function* asyncGenerator() {}

test.each([
  [() => bolt({ execute }, { batch: { maxSize: 5 } }), 'has batch, which is for executeBatch'],
  [() => bolt({ execute: generator }), 'execute must be a plain or async function'],
  [() => bolt({ execute, close: true }), 'close must be a plain or async function, but is true'],
  [() => bolt({ execute, finsh() {} }), 'unknown method "finsh". Did you mean "finish"?'],
  [() => bolt({ execute, cleanup() {} }), "Storm's cleanup is called close here"],
  [() => bolt({ execute }, { finish() {} }), 'unknown key "finish". It belongs in the object that open returns'],
  [() => spout({ nextTuple: asyncGenerator }), 'nextTuple must be a plain or async function'],
  [() => spout({ nexttuple() {} }), 'Did you mean "nextTuple"?'],
  [() => testSpout({ open: asyncGenerator }), 'open must be a function that makes a task'],
])('refuses mistake %#', async (open, words) => {
  await expect(open()).rejects.toMatchObject({ code: 'INVALID_TOPOLOGY', message: expect.stringContaining(words) });
});

test('a task may have members of its own', async () => {
  const harness = await bolt({ execute, finished: false, clone() {}, rows: generator, tick: null });
  await harness.send({});
  expect(harness.acked).toEqual([{}]);
});

test('the harness takes an instance with members of its own', async () => {
  class Scaler {
    factor = 2;
    output = { n: 'number' };
    open() {
      return { execute: (_tuple, out) => out.emit({ n: this.factor }) };
    }
  }
  const harness = await testBolt(new Scaler(), { input: {} });
  await harness.send({});
  expect(harness.emitted()).toEqual([{ n: 2 }]);
});
