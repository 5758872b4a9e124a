import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLI, fixture, launch, project } from './processes.js';

const hasScript = /util-linux/.test(spawnSync('script', ['--version']).stdout);
const ERASE_LINE = '\r\x1b[K';
const CTRL_C = '\x03';

/** Runs `waterspout run MODULE rest` on a new terminal, whose screen is the child's standard output. */
function onTerminal(module, rest) {
  const env = { PATH: process.env.PATH, TERM: 'xterm-256color', NODE: process.execPath, CLI, MODULE: module };
  return launch('script', ['-qec', `exec "$NODE" "$CLI" run "$MODULE" ${rest}`, '/dev/null'], { env });
}

/** What stays on the screen, without the terminal's echo of Ctrl-C. */
const screenOf = (output) => output.split('\r\n').map((row) => row.split(ERASE_LINE).at(-1).replace('^C', ''));

describe.runIf(hasScript)('on a terminal', () => {
  test.each([0, 2])('progress shows between results, and leaves no trace (%i threads)', async (threads) => {
    const run = onTerminal(fixture('endless.mjs'), `print slowly --threads ${threads}`);
    await run.untilPrinted('stdout', `/s, ${threads} threads${ERASE_LINE}result`);
    run.child.stdin.write(CTRL_C);
    const { code, stdout } = await run.ended;
    expect(code).toBe(130);
    expect(stdout).toMatch(/[1-9]\d* tuples, \d+\/s/);
    const expected = /^(running|result \d+|waterspout: SIGINT.*|closed|)$/;
    expect(screenOf(stdout).filter((row) => !expected.test(row))).toEqual([]);
  });

  test('progress keeps away once a pipe has results to print', async () => {
    const run = onTerminal(fixture('endless.mjs'), 'print slowly --threads 1 | head -n 2');
    const { stdout } = await run.ended;
    expect(stdout).toContain('result 1');
    expect(stdout.slice(stdout.indexOf('result 0'))).not.toContain('tuples');
  });

  test("a thread's colours follow each of the host's streams", async () => {
    const results = project({})('results');
    const { stdout } = await onTerminal(fixture('printing.mjs'), '--threads 1').ended;
    expect(stdout).toContain('[ \x1b[33m1\x1b[39m ]');
    const redirected = await onTerminal(fixture('printing.mjs'), `--threads 1 > "${results}"`).ended;
    expect(redirected.stdout).toContain('to stderr');
    expect(readFileSync(results, 'utf8')).toContain('[ 1 ]');
  });
});
