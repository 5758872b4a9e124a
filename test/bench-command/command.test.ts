import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, linesOf, node, project, ROOT } from '../cli/processes.js';
import { isAlive } from '../support/resources.mjs';

const PACED = join(ROOT, 'test/bench-command/paced.mjs');
const QUICK = ['--runs=1', '--warm-up-ms=20', '--measure-ms=100'];
/** Long enough for any machine, where the input ends first. */
const UNTIL_THE_END = ['--measure-ms=60000'];

const bench = (...args) => node([CLI, 'bench', PACED, ...QUICK, ...args]);
const opened = (log) => linesOf(readFileSync(log, 'utf8')).flatMap((line) => (line[0] === '{' ? JSON.parse(line) : []));

test('a sweep gives a table, JSON and a plot, and none of what the topology prints', async () => {
  const path = project({});
  const files = ['--json', path('out.json'), '--svg', path('out.svg')];
  const { code, stdout, stderr } = await bench(
    '--sweep=params.delayMs=200,1',
    '--param=count=4',
    ...UNTIL_THE_END,
    ...files,
  ).ended;
  expect(code).toBe(0);
  const [heading, slow, fast, , verdict] = linesOf(stdout);
  expect(heading).toMatch(/^params.delayMs +tuples\/s +p50 ms +p99 ms +p99.9 ms$/);
  expect(slow).toMatch(/^ +200( +[\d.,]+){4}$/);
  expect(fast).toMatch(/^ +1( +[\d.,]+){4} +best$/);
  expect(verdict).toContain('Best: params.delayMs=1.');
  expect(stdout + stderr).not.toMatch(/noise|pid/);

  const { results, best } = JSON.parse(readFileSync(path('out.json'), 'utf8'));
  expect(best).toEqual(results[1]);
  expect(results[0].runs).toMatchObject([{ ended: true }]);
  expect(results[0].tuplesPerSecond).toBeGreaterThan(0);
  expect(results[0].tuplesPerSecond).toBeLessThan(7);
  expect(results[0].p50Ms).toBeGreaterThan(190);
  const svg = readFileSync(path('out.svg'), 'utf8');
  expect(svg).toContain('>paced &lt;&amp;&gt; &quot;chain&quot;<');
  expect(svg).toContain('>Best: params.delayMs=1<');
});

test.each(['--threads=0', '--threads=2', '--workers=2'])('a topology that never ends is stopped: %s', async (flag) => {
  const { code, stdout } = await bench(flag, '--measure-ms=1500', '--json=-').ended;
  const [{ runs, tuplesPerSecond, p50Ms }] = JSON.parse(stdout).results;
  expect({ code, runs }).toMatchObject({ code: 0, runs: [{ ended: false }] });
  expect(runs[0].measuredMs).toBeGreaterThan(1490);
  expect(tuplesPerSecond * p50Ms).toBeGreaterThan(0);
});

test('each combination runs in a process of its own, with its values over the flags', async () => {
  const log = project({})('log');
  const sweeps = ['--sweep=parallelism.wait=2,default', '--sweep=params.size=1,big', '--sweep=param.id=7'];
  await bench('in.txt', ...sweeps, '--parallelism=wait=3', '--param=size=0', '--param=count=1', '--log', log).ended;
  const runs = opened(log);
  expect(runs.map(({ parallelism, rest, args }) => [parallelism, rest.size, rest.id, args])).toEqual([
    [2, 1, '7', ['in.txt']],
    [1, 1, '7', ['in.txt']],
    [2, 'big', '7', ['in.txt']],
    [1, 'big', '7', ['in.txt']],
  ]);
  expect(new Set(runs.map(({ pid }) => pid)).size).toBe(4);
});

test('untracked tuples have a throughput and no latency', async () => {
  const svg = project({})('out.svg');
  const { stdout } = await bench('--params={"tracked":false,"count":1}', ...UNTIL_THE_END, '--svg', svg).ended;
  expect(linesOf(stdout)[1]).toMatch(/^ *[\d.,]+ +- +- +-$/);
  expect(stdout).toContain('there is none where no tracked tuple was acked');
  expect(readFileSync(svg, 'utf8')).not.toContain('NaN');
});

test('tracked tuples that are never acked are no throughput', async () => {
  const flags = ['--param=trouble=hold', '--max-spout-pending=auto', '--warm-up-ms=0', '--measure-ms=500'];
  const { results, best } = JSON.parse((await bench(...flags, '--json=-').ended).stdout);
  expect([results[0].tuplesPerSecond, best]).toEqual([0, null]);
}, 60_000);

test('a process that a task has started does not outlive its run', async () => {
  const log = project({})('log');
  await bench('--param=trouble=child', '--param=count=1', ...UNTIL_THE_END, '--log', log).ended;
  const { child } = opened(log)[1];
  await expect.poll(() => isAlive(child), { timeout: 10_000 }).toBe(false);
}, 60_000);

test('it takes a Flux file, with its flags', async () => {
  const path = project({
    'spout.mjs': `export default {
      output: { n: 'int32' },
      open: () => ({ nextTuple(out) { out.emit({ n: 1 }, null); out.end(); } }),
    };`,
    'dev.properties': 'name=filled\n',
    'main.yaml': `name: \${name}\nspouts: [{ id: source, module: ./spout.mjs }]\n`,
  });
  const flags = ['--filter', path('dev.properties'), '--threads=1', '--runs=1', '--json=-'];
  const { code, stdout, stderr } = await node([CLI, 'bench', path('main.yaml'), ...flags]).ended;
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout).topology).toBe('filled');
}, 60_000);

test('a setting that fails says why, and the others go on', async () => {
  const flags = ['--sweep=params.trouble=throw,exit,none', '--param=count=1', '--runs=2', '--json=-'];
  const { code, stdout, stderr } = await bench(...flags, ...UNTIL_THE_END).ended;
  const { results, best } = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(results[0].error).toContain('out of order');
  expect(results[1].error).toContain('exited with code 7');
  expect(best).toMatchObject({ values: ['none'], runs: [{}, {}] });
  expect(stderr.match(/\] params.trouble=throw failed/g)).toHaveLength(1);
});

test.each([
  [['--param=trouble=hang', '--patience-ms=100'], 'raise --patience-ms'],
  [['--param=count=0'], 'No spout emitted a tuple'],
  [['--sweep=parallelism.wiat=2'], '"wait"'],
])('with nothing measured, nothing is written: %j', async (flags, message) => {
  const json = project({})('out.json');
  const { code, stdout, stderr } = await bench(...flags, '--json', json).ended;
  expect([code, stdout, existsSync(json)]).toEqual([1, '', false]);
  expect(stderr).toContain(message);
});

test.each([
  [['--sweep=threads=1,many'], 'threads must be'],
  [['--sweep=treads=1'], 'Did you mean "threads"?'],
  [['--runs=0'], 'a whole number from 1'],
  [['-'], 'Standard input can be read only once'],
  [['--svg=no/such/folder.svg'], '--svg cannot write'],
  [['--svg=-'], 'only --json can go to standard output'],
  [['in.jsonl', '--json=./in.jsonl'], 'uses that file for something else'],
])('%j is refused before any run', async (flags, message) => {
  const { code, stderr } = await node([CLI, 'bench', PACED, ...flags], { cwd: project({})() }).ended;
  expect(code).toBe(1);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('[1/');
});

test('Ctrl-C ends the run under way, and reports those before it', async () => {
  const log = project({ log: '' })('log');
  const run = bench('--sweep=params.count=1,1e9', ...UNTIL_THE_END, '--json=-', '--log', log);
  await expect.poll(() => opened(log).length, { timeout: 30_000 }).toBe(2);
  process.kill(-run.child.pid, 'SIGINT');
  const { code, stdout } = await run.ended;
  expect(code).toBe(130);
  expect(JSON.parse(stdout).results).toMatchObject([{ values: ['1'], runs: [{}] }]);
  expect(() => process.kill(opened(log)[1].pid, 0)).toThrow('ESRCH');
});
