import { expect, test } from 'vitest';
import { createClock, testSpout } from '../../src/testing/index.js';

/** An endless spout that notes its outcomes in `heard`. */
function counter(heard, more = {}) {
  return {
    output: { n: 'int32' },
    ...more,
    open(context) {
      let next = context.restored ?? 0;
      return {
        nextTuple: (out) => out.emit({ n: next }, next++),
        ack(id) {
          heard.push(`ack ${id}`);
          context.checkpoint(id + 1);
        },
        fail: (id, { kind, attempt }) => heard.push(`${kind} ${id}, attempt ${attempt}`),
        close: () => heard.push('close'),
      };
    },
  };
}

const numbersOf = (spout) => spout.pending.map(({ tuple }) => tuple.n);

test('a spout emits up to its pending limit, and hears what the test decides', async () => {
  const heard = [];
  const spout = await testSpout(counter(heard), { maxSpoutPending: 2, restored: 10 });
  expect(numbersOf(spout)).toEqual([10, 11]);
  await spout.pending[1].fail();
  await spout.ackAll();
  expect(heard).toEqual(['error 11, attempt 1', 'ack 10', 'ack 12']);
  expect([numbersOf(spout), spout.checkpoint, spout.emitted().length]).toEqual([[13, 14], 13, 5]);
});

test('an endless spout is held back by default, and what is left alone times out', async () => {
  const heard = [];
  const spout = await testSpout(counter(heard), { messageTimeoutMs: 100 });
  await spout.deactivate();
  expect(spout.pending).toHaveLength(1000);
  await spout.advance(125);
  expect([spout.pending, heard.length, heard[0]]).toEqual([[], 1000, 'timeout 0, attempt 1']);
});

test('a replay waits for its backoff', async () => {
  const heard = [];
  const spout = await testSpout(counter(heard, { maxSpoutPending: 1, retry: { attempts: 2, backoffMs: 500 } }));
  await spout.pending[0].fail();
  await spout.advance(499);
  expect([heard, numbersOf(spout)]).toEqual([[], []]);
  await spout.advance(1);
  await spout.pending[0].fail();
  expect([heard, numbersOf(spout)]).toEqual([['error 0, attempt 2'], [1]]);
});

test('only tracked tuples are pending, whatever their stream', async () => {
  const clock = createClock();
  const push = async (out) => {
    out.emit({ n: 1 }, null);
    await clock.sleep(10);
    out.to('late').emit({ text: 'a' }, 'id');
    out.end();
  };
  const definition = { output: { n: 'int32' }, streams: { late: { text: 'string' } } };
  const spout = await testSpout({ ...definition, open: (_, out) => ({ activate: () => void push(out) }) }, { clock });
  await spout.advance(10);
  expect(spout.emitted()).toEqual([{ n: 1 }]);
  expect(spout.pending).toMatchObject([{ stream: 'late', tuple: { text: 'a' } }]);
  await spout.ackAll();
  await spout.finish();
});

test('a failure that the spout does not handle rejects, then and later', async () => {
  const spout = await testSpout({ maxSpoutPending: 1, open: () => ({ nextTuple: (out) => out.emit({}, 7) }) });
  await expect(spout.pending[0].fail(new Error('bad'))).rejects.toThrow(/bad\nThat failed the tuple with id 7/);
  await expect(spout.advance(1)).rejects.toMatchObject({ code: 'FATAL' });
});

test('disposing closes the spout, whatever is pending', async () => {
  const heard = [];
  {
    await using _spout = await testSpout(counter(heard), { maxSpoutPending: 1 });
  }
  expect(heard).toEqual(['lost 0, attempt 1', 'close']);
});
