import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import streams from './streams.mjs';

const { everywhere } = testsOf(streams);

everywhere('each stream has its own fields and subscribers, and `as` tells inputs apart', async ({ complete }) => {
  const run = await complete('named');
  const from = (stream) => ({ component: 'source', stream, task: 1 });
  expect(run.values('got', 'default')).toEqual([{ tuple: { n: 0 }, ...from('default') }]);
  expect(run.values('got', 'tagged')).toEqual([
    { tuple: { from: 'a', tuple: { n: 1 } }, ...from('odd') },
    { tuple: { from: 'b', tuple: { n: 2, text: 'hello' } }, ...from('text') },
  ]);
  expect(sorted(run.values('ack'))).toEqual([0, 1, 2, 3]);
  expect(run.values('unknown')[0]).toEqual({ code: 'INVALID_TUPLE', message: expect.stringMatching(/'even'.*'odd'/) });
});

everywhere('order between two tasks is kept across streams and groupings', async ({ complete }) => {
  const run = await complete('interleaved', { params: { count: 6000 } });
  expect(run.values('overtaken')).toEqual([]);
  expect((await run.counts('check')).executed).toBe(2 * (2000 + 2000 + 3 * 2000));
});

everywhere('any text can name a component, a stream, a field, a tag or a metric', async ({ complete }) => {
  const names = ['__proto__', 'constructor', 'then', 'a"b', "'); throw 1; ('", '`${\\', '*/\n\u2028', '\ud800', 'task'];
  const run = await complete('hostile', { params: { names }, parallelism: Object.fromEntries([['__proto__', 1]]) });
  const { components, counters } = await run.app.metrics();
  const entries = names.map((name) => [name, `in ${name}`]);
  for (const [index, name] of names.entries()) {
    expect(run.values('got', `bolt ${index}`)).toEqual([[name, name, name, `in ${name}`, entries]]);
    expect(Object.getOwnPropertyDescriptor(components, name).value.acked).toBe(1);
    expect(Object.entries(counters.find((counter) => counter.name === name).labels)).toEqual([[name, name]]);
  }
});
