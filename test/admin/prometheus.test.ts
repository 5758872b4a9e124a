import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import scenarios from './scenarios.mjs';
import { serveStarted } from './serve.js';

const ESCAPED = 'a \\"b\\"\\n\\\\c\u001b[2J';
const hasPromtool = spawnSync('promtool', ['--version']).status === 0;

/** Once every family has a sample. */
async function scrapeOddNames() {
  const { run, get } = await serveStarted(scenarios, 'oddNames', { options: { workers: 2, threads: 1 } });
  let body = '';
  await run.until(async () => {
    ({ body } = await get('/metrics'));
    return /hot_key_ratio/.test(body) && /latency_seconds_count.* [1-9]/.test(body);
  });
  return body;
}

test('names stay within their labels, and no two series are alike', async () => {
  const body = await scrapeOddNames();
  const samples = body.split('\n').filter((line) => line !== '' && !line.startsWith('#'));
  for (const line of samples) expect(line).toMatch(/^waterspout_\w+\{(?:\w+="(?:[^"\\]|\\["\\n])*",?)+\} \S+$/);
  expect(new Set(samples.map((line) => line.replace(/ \S+$/, ''))).size).toBe(samples.length);
  expect(body).toContain(
    `waterspout_user_value{component="sink ${ESCAPED}",task="0",name="depth_total",label_name="mine"} -Inf`,
  );
  const [counter] = samples.filter((line) => line.startsWith('waterspout_user_total'));
  expect(counter).toContain(`name="latencyMs ${ESCAPED}"`);
  expect(counter).toMatch(/label_status_code_[\da-f]{8}=.*label_status_code="200",label_le="1"/);
  expect(body).toMatch(/^waterspout_task_network_bytes_total\{.*worker="1"\} [1-9]/m);
});

test('docs/operating.md lists every metric', async () => {
  const served = [...(await scrapeOddNames()).matchAll(/^# TYPE waterspout_(\w+)/gm)].map(([, name]) => name);
  const page = readFileSync('docs/operating.md', 'utf8');
  expect(served.length).toBeGreaterThan(30);
  expect(served.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test.skipIf(!hasPromtool)('promtool check metrics passes', async () => {
  const input = await scrapeOddNames();
  expect(spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: '',
  });
});
