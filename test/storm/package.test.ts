import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { fromStorm, toStorm } from '../../src/storm/guest/values.js';
import { showsFinish } from '../../src/storm/package/finish.js';
import { project, ROOT, waterspoutRun } from '../cli/processes.js';
import { resultsIn, stormPackage, TOUR, untilResults } from './packages.js';
import { RESULTS } from './tour.mjs';

const moduleWith = (bolt, spout = '', defaults = '{}') => `
  import { Topology } from 'waterspout';
  import { shellBolt } from 'waterspout/storm';
  const topology = new Topology('small', import.meta.url, ${defaults});
  const source = topology.spout('source', {
    output: { n: 'number' },
    open: () => ({ nextTuple(out) { out.emit({ n: 1 }, 1); out.end(); }, ${spout} }),
  });
  topology.bolt('work', { inputs: [source.shuffleGrouping()], output: { n: 'number' }, ${bolt} });
  export default topology;`;

/** Our own multilang host stands in for Storm. The jar is unpacked where it can reach nothing else of ours. */
async function runPackaged(name, args, cwd?) {
  const out = project({});
  const { code, stderr } = await stormPackage([...args, '--out', out(), '--node', process.execPath], cwd);
  expect(code, stderr).toBe(0);
  const jar = project(unzipSync(readFileSync(out(`${name}.jar`))));
  return waterspoutRun(out(`${name}.yaml`), '--resources', jar('resources'), '--threads', 0);
}

const runModule = (text) => runPackaged('small', [project({ 'small.mts': text })('small.mts')]);

test('a packaged topology gives the results that it gives here', { timeout: 90_000 }, async () => {
  const expected = resultsIn((await waterspoutRun(...TOUR).ended).stdout);
  expect(expected).toHaveLength(RESULTS);
  const run = await runPackaged('tour', TOUR);
  await untilResults(() => run.printed.stderr, RESULTS);
  expect(resultsIn(run.printed.stderr)).toEqual(expected);
  run.child.kill('SIGINT');
  await run.ended;
});

test('resources are found by the paths that the arguments give', async () => {
  const path = project({ 'texts/book.txt': 'to be or not to be\n' });
  const args = [join(ROOT, 'examples/running-totals.ts'), 'texts/book.txt', '--resource', 'texts'];
  const run = await runPackaged('running-totals', args, path());
  await run.untilPrinted('stderr', '2\tbe');
  run.child.kill('SIGINT');
  expect((await run.ended).code).toBe(130);
});

test.each([
  ['open: () => ({ execute: (_tuple, out) => out.hold().touch() })', '"work" called touch, which Storm cannot honour'],
  ['open: () => ({ execute: (tuple, out) => out.emit(tuple).length })', 'The task ids that emit returns were read'],
  ['open: () => new Hidden()', '"work" has finish, which Storm cannot honour'],
  ['open: () => ({ execute() { throw new Error("no") } })', 'The spout has stopped for good'],
])('%s is reported by its task', async (bolt, message) => {
  const run = await runModule(`${moduleWith(bolt)}; class Hidden { execute() {} finish() {} }`);
  await expect.poll(() => run.printed.stderr, { timeout: 25_000 }).toContain(message);
});

test.each([
  [moduleWith('open: () => ({ execute() {}, async finish(out) {} })'), /bolt "work" has finish/],
  [moduleWith('inputs: [source.customGrouping(() => [])], open() {}'), /bolt "work" has a customGrouping/],
  [moduleWith('inputs: [source.allGrouping(), source.noneGrouping()], open() {}'), /subscribes twice/],
  [moduleWith('...shellBolt({ command: ["cat"] })'), /is a shell component/],
  [`${moduleWith('open() {}')}; topology.output('out', source)`, /output "out" needs a host/],
  [moduleWith('open() {}', '', '{ limits: { heapBytes: 2 ** 30 } }'), /The option limits/],
])('what Storm cannot honour is refused, and nothing is written: %#', async (text, message) => {
  const path = project({ 'small.mts': text });
  expect(await stormPackage(['small.mts'], path())).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(existsSync(path('storm-package'))).toBe(false);
});

test.each([
  [true, '() => ({ execute() {}, finish: () => 1 })'],
  [true, '()=>({execute:__name((t)=>{f(t)},"execute"),finish:__name(()=>{},"finish")})'],
  [true, "open() { const url = 'a://}'; return { executeBatch, // it's last\n async finish(out) {} } }"],
  [true, '() => { function finish() {} return { execute, finish }; }'],
  [false, '() => { watch({ finish() {} }); return { execute() {} }; }'],
  [false, '() => ({ execute: (t, out) => out.emit(t, finish, { finish: () => 1 }) })'],
  [false, '() => { const { execute, finish } = other; return { execute, close: finish }; }'],
  [false, '() => ({ execute() {} /*, finish() {} */, note: ", finish() {}" })'],
])('whether it shows a finish is %s for %s', (shows, source) => {
  expect(showsFinish(source)).toBe(shows);
});

test('two resources that would get one name are refused', async () => {
  const path = project({ 'app/small.mts': moduleWith('open() {}'), 'app/words.txt': 'ours', 'words.txt': 'theirs' });
  const args = ['small.mts', '--resource', 'words.txt', '--resource', '../words.txt'];
  expect((await stormPackage(args, path('app'))).stderr).toContain('Two resources would both be words.txt');
});

test('it merges Flux in, names what differs on Storm, and prints the command', async () => {
  const bolt =
    'restartable: true, tickMs: 1500, parallelism: "auto", open: () => ({ execute: (t, out) => out.emit({ n: 1, finish: 2 }) })';
  const flux = zipSync({ 'org/apache/storm/flux/Flux.class': Buffer.from('class') });
  const path = project({
    'small.mts': moduleWith(bolt, '', '{ wait: "spin" }'),
    'flux.jar': flux,
    'other.jar': zipSync({}),
  });
  const { stdout, stderr } = await stormPackage(
    ['small.mts', '--flux-jar', 'flux.jar', '--workers', '3', '--out', 'my out'],
    path(),
  );
  expect(stdout).toBe("storm jar 'my out/small.jar' org.apache.storm.flux.Flux 'my out/small.yaml'\n");
  expect(stderr).toMatch(/no effect on Storm: wait\n.*not restartable.*: source\n$/);
  expect(readFileSync(path('my out/small.yaml'), 'utf8')).toMatch(/workers: 3\n.*timeout.secs: 32\n.*parallelism: 3/s);
  expect(Object.keys(unzipSync(readFileSync(path('my out/small.jar'))))).toContain('org/apache/storm/flux/Flux.class');
  expect((await stormPackage(['small.mts', '--flux-jar', 'other.jar'], path())).stderr).toContain('lacks Flux');
});

test('any value travels as a scalar that Storm leaves alone', async () => {
  const kinds = { withBigInt: true, withDate: true, withMap: true, withSet: true, stringUnit: 'binary' } as const;
  const property = fc.property(fc.anything(kinds), (value) => {
    const sent = toStorm(value);
    expect(sent === null || typeof sent === 'boolean' || Number.isSafeInteger(sent) || sent.isWellFormed()).toBe(true);
    expect(fromStorm(JSON.parse(JSON.stringify(sent)))).toEqual(value);
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
});
