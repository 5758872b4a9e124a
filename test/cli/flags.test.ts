import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, fixture, linesOf, node, ROOT, waterspoutRun } from './processes.js';

const echo = (...args) => waterspoutRun(fixture('echo.mjs'), ...args).ended;

test.each([0, 1])('the module sees only its ARGS, and its timer holds nothing up (%i threads)', async (threads) => {
  const { code, stdout, stderr } = await echo('a b', '--threads', threads, '-', '--', '--threads', '-x');
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(JSON.parse(stdout).args).toEqual(['a b', '-', '--threads', '-x']);
});

test('params reach the exported function and the tasks, and --param wins over --params', async () => {
  const flags = ['--param', 'a=1=2', '--params', '{"a":0,"n":[1]}', '--param', '__proto__=7', '--threads', 1];
  const { given, params } = JSON.parse((await echo(...flags)).stdout);
  expect(JSON.stringify(given)).toBe('{"a":"1=2","n":[1],"__proto__":"7"}');
  expect(params).toEqual(given);
});

test('every setting has a flag', async () => {
  const { stdout, stderr } = await echo(
    ...['--threads=1', '--parallelism=subject=3', '--parallelism=source=1', '--message-timeout-ms=Infinity'],
    ...['--max-spout-pending=auto', '--ring-bytes=4096', '--max-tuple-bytes=1e6', '--max-overflow-bytes=1e6'],
    ...['--wait=park', '--stop-timeout-ms=Infinity'],
  );
  expect(stderr).toBe('');
  expect(JSON.parse(stdout).parallelism).toBe(3);
});

test.each([
  [['--thread', '2'], /unknown option '--thread'.*Did you mean --threads/s],
  [['--threads', 'many'], /threads.*many/],
  [['--threads', ''], /threads/],
  [['--ring-bytes', '16'], /ringBytes/],
  [['--parallelism', 'nobody=2'], /nobody/],
  [['--parallelism', '2'], /needs a name/],
  [['--params', '[1]'], /must be a JSON object/],
  [['--params', '{'], /--params.*JSON/],
  [['--dry-run', '--admin', 'nowhere'], /HOST:PORT/],
  [['--dry-run', '--drpc', 'nowhere'], /HOST:PORT/],
  [['--dry-run', '--drpc', '0'], /DRPC has nothing to serve/],
  [['--log-level', 'loud'], /debug, info, warn, error, silent/],
  [['--stop-timeout-ms', 'soon'], /number of milliseconds/],
])('%j is refused', async (flags, message) => {
  expect(await echo(...flags)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test.each([
  [[], ['info', 'warn', 'error']],
  [['--log-level=error'], ['error']],
  [['--log-level=silent'], []],
])('with %j, context.log writes %j to standard error', async (flags, levels) => {
  const { stderr } = await echo('--threads=1', '--param=log=yes', ...flags);
  expect(linesOf(stderr)).toEqual(levels.map((level) => expect.stringMatching(`^${level}: said at ${level} .*rows=3`)));
});

test.each([
  ['false', false],
  ['0', false],
  ['', false],
  ['1', true],
])('WATERSPOUT_DRY_RUN=%s gives a dry run: %s', async (value, isDry) => {
  const env = { ...process.env, WATERSPOUT_DRY_RUN: value };
  const { code, stdout } = await node([CLI, 'run', fixture('echo.mjs'), '--threads=0'], { env }).ended;
  expect([code, stdout.includes('RUNS ON')]).toEqual([0, isDry]);
});

test('--version and --help', async () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  expect(await node([CLI, '--version']).ended).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect(await waterspoutRun('--help').ended).toMatchObject({ code: 0, stdout: expect.stringContaining('--threads') });
});
