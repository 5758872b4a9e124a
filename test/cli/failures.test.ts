import { expect, test } from 'vitest';
import { linesOf, project, waterspoutRun } from './processes.js';

/** `body` is line 11 of the module, after types that leave no line in the JavaScript. */
const moduleWith = (body) => `import { Topology } from 'waterspout';
import { fromIterable } from 'waterspout/io';
interface Row {
  n: number;
}
const topology = new Topology('failing', import.meta.url);
const rows = topology.spout('rows', fromIterable({ n: 'number' }, (): Row[] => [{ n: 1 }]));
export default topology;
topology.bolt('judge', { inputs: [rows.shuffleGrouping()], output: { n: 'number' }, open: () => ({
  execute(_row: Row, out) {
    ${body}
  },
}) });
`;

async function failureOf(files, ...flags) {
  const path = project({ 'package.json': '{"type":"module"}', ...files });
  const { code, stdout, stderr } = await waterspoutRun(path(Object.keys(files)[0]), ...flags).ended;
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  return { stderr, frames: linesOf(stderr).filter((line) => /^\s+at /.test(line)) };
}

test.each([
  ['a throw', 0, "[1].forEach(() => { throw new RangeError('bad row'); });", /judge.*bad row/],
  ['a throw', 2, "[1].forEach(() => { throw new RangeError('bad row'); });", /judge.*bad row/],
  ['a bad emit', 2, "out.emit({ n: 'one' });", /judge.*'one'/],
  ['a cause', 1, "throw new Error('outer', { cause: new TypeError('inner') });", /outer.*Caused by TypeError: inner/s],
  ['a stray error', 0, "queueMicrotask(() => { throw new Error('stray'); });", /stray/],
  ['a stray error', 1, "queueMicrotask(() => { throw new Error('stray'); });", /stray/],
])("%s on %i threads shows the user's line and none of ours", async (_what, threads, body, message) => {
  const { stderr, frames } = await failureOf({ 'failing.ts': moduleWith(body) }, '--threads', threads);
  expect(stderr).toMatch(message);
  expect(frames).not.toEqual([]);
  expect(frames.filter((frame) => !frame.includes('failing.ts:11:'))).toEqual([]);
});

test('--log-level debug shows whole stacks', async () => {
  const { stderr } = await failureOf({ 'failing.mjs': 'export default 1;' }, '--log-level=debug');
  expect(stderr).toMatch(/at .*dist/);
});

test('a file of TypeScript that is CommonJS has its lines too', async () => {
  const source = moduleWith("throw new Error('bad row');").replace('import.meta.url', '__filename');
  const { frames } = await failureOf({ 'failing.cts': source }, '--threads=1');
  expect(frames).toEqual([expect.stringContaining('failing.cts:11:')]);
});

test.each([
  [{ 'broken.ts': '\nconst = 1;' }, 'broken.ts:2'],
  [{ 'broken.mjs': '\nconst = 1;' }, 'broken.mjs:2'],
  [{ 'broken.cjs': '\nconst = 1;' }, 'broken.cjs:2'],
  [{ 'main.mjs': "import './broken.mjs';", 'broken.mjs': '\nconst = 1;' }, 'broken.mjs:2'],
  [{ 'main.mjs': "\nimport { Topologee } from 'waterspout';" }, 'main.mjs:2'],
  [{ 'main.mjs': "import 'no-such-package';" }, 'no-such-package'],
  [{ 'main.mjs': 'await new Promise(() => {});' }, 'awaits a promise'],
])('%j is reported with its place and no stack', async (files, place) => {
  const { stderr, frames } = await failureOf(files);
  expect(stderr).toContain(place);
  expect(frames).toEqual([]);
});

test('a missing module is one line', async () => {
  const { code, stderr } = await waterspoutRun('no-such-module.ts').ended;
  expect([code, linesOf(stderr)]).toEqual([1, [expect.stringContaining('no-such-module.ts does not exist')]]);
});

test('an error while the module runs shows its line', async () => {
  const { stderr, frames } = await failureOf({ 'main.mjs': "\nJSON.parse('{');" });
  expect(stderr).not.toContain('rethrow');
  expect(frames).toEqual([expect.stringContaining('main.mjs:2:')]);
});
