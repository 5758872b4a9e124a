import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { fixture, waterspoutRun } from './processes.js';

/** Sends `signal` once the run has said `cue`. */
async function interrupt(cue, signal, ...args) {
  const run = waterspoutRun(fixture('endless.mjs'), ...args);
  await run.untilPrinted('stderr', cue);
  run.child.kill(signal);
  return run;
}

test.each([
  ['SIGINT', 0, 130],
  ['SIGINT', 2, 130],
  ['SIGTERM', 1, 143],
])('%s drains %i threads, says so and exits %i', async (signal, threads, exitCode) => {
  const { code, stdout, stderr } = await (await interrupt('running', signal, 'total', '--threads', threads)).ended;
  expect(code).toBe(exitCode);
  expect(stderr).toMatch(/^running\nwaterspout: .*the input was cut short.*\nclosed\n$/);
  const counted = /counted ([1-9]\d*)\n/.exec(stdout)[1];
  expect(stdout).toContain(`emitted ${counted}\n`);
});

test.each([
  ['SIGINT', 'spin'],
  ['SIGINT', 'block'],
  ['SIGTERM', 'spin'],
])('a second %s quits though a thread is stuck (%s)', async (signal, how) => {
  const run = await interrupt('running', signal, how, '--threads=1', '--stop-timeout-ms=Infinity');
  await run.untilPrinted('stderr', 'stuck');
  // Sooner than this, it would be taken for the first one's echo.
  await setTimeout(150);
  run.child.kill(signal);
  expect(await run.ended).toMatchObject({ signal });
});

test('a drain that passes --stop-timeout-ms fails, naming the task', async () => {
  const run = await interrupt('running', 'SIGINT', 'spin', '--threads=1', '--stop-timeout-ms=2000');
  expect(await run.ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/cut short.*waterspout: .*count/s) });
});

test('Ctrl-C while the module loads exits without waiting for it', async () => {
  const run = await interrupt('loading', 'SIGINT', 'never-load');
  expect(await run.ended).toMatchObject({ code: 130, stderr: expect.stringContaining('cut short') });
});

test('Ctrl-C while tasks open lets them open and close', async () => {
  const run = await interrupt('opening', 'SIGINT', 'open-late', '--threads=1');
  expect(await run.ended).toMatchObject({ code: 130, stderr: expect.stringMatching(/cut short.*closed\n$/s) });
});

test('Ctrl-C does not wait for ever on a task that never opens', async () => {
  const run = await interrupt('opening', 'SIGINT', 'never-open', '--threads=1', '--stop-timeout-ms=100');
  expect(await run.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('still opening after 100 ms') });
});
