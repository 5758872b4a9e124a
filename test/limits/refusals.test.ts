// Each limit is read from its row in docs/limits.md, and tried at, just past and far past that value.

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { launch, project } from '../cli/processes.js';

const ATTEMPT = fileURLToPath(new URL('attempt.mjs', import.meta.url));
const PAGE = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8').replace(/`|\[|\]\(.*?\)/g, '');
const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
/** 1.25 GiB of data, and 20 s of CPU time, which a busy machine does not use up. */
const CAPPED = ['-c', 'ulimit -d 1310720 -t 20 && exec "$@"', 'bash', process.execPath, '--max-old-space-size=512'];

function documented(limit) {
  const row = PAGE.split('\n').find((line) => line.startsWith(`| ${limit} |`));
  const [digits, unit] = row.split(' | ')[1].split(' ');
  return Number(digits.replaceAll(',', '')) * (UNITS[unit] ?? 1);
}

// A row may give its own sizes: `at` where the limit is not sharp, or null where that much would be slow.
const PAST_ONLY = { at: null };

test.each([
  ['Fields in a stream', /^INVALID_TOPOLOGY: .*"spout0".*limit is 1024/],
  ['Tasks of a component', /^INVALID_TOPOLOGY: .*"spout0".*from 1 to 4096/],
  ['Tasks in a run', /^INVALID_OPTION: .*limit is 65536/, { ...PAST_ONLY, far: 1e7 }],
  ['Isolated tasks', /^INVALID_TOPOLOGY: Isolated tasks .*limit is 256/, { ...PAST_ONLY, far: 4096 }],
  ['Threads in a worker', /^INVALID_OPTION: .*threads .*0 to 256/],
  ['Workers, or peers', /^INVALID_OPTION: .*workers .*0 to 256/],
  ['Threads with tasks, in all workers', /^INVALID_OPTION: .*limit is 1024/, PAST_ONLY],
  ['The size of a tuple', /^TOO_LARGE: .*"in".*maxTupleBytes/],
  ['Nesting in a value', /^INVALID_TUPLE: .*"x".*256 levels/, { far: 1e6 }],
  [
    'What a task emits while it is full',
    /^OVERFLOW: .*"source".*out\.ready/,
    { at: 2 ** 28 - 2 ** 20, past: 2 ** 28 + 2 ** 23 },
  ],
  ['One allocate', /^RangeError: allocate .*1 GiB/, PAST_ONLY],
  ['Tuples that wait for an input', /^OVERLOADED: .*"in".*maxQueued/, { far: 5e6 }],
  ['The size of those together', /^OVERLOADED: .*"in".*67108864 bytes/],
  ["A call's request", /^TOO_LARGE: .*request .*maxCallBytes/],
  ["A call's replies together", /^TOO_LARGE: .*replies .*maxCallBytes/, { far: 2 ** 34 }],
  ['Writers of a channel', /^INVALID_OPTION: .*writers .*1 to 256/],
  ['Readers of a channel', /^INVALID_OPTION: .*readers .*1 to 63/],
  ['A line', /^TOO_LARGE: .*line\.txt, line 1 .*maxLineBytes/s, { far: 2 ** 34 }],
  ['A Flux file, or its properties', /main\.yaml .*longer than 4194304 bytes/],
  ['Nesting in a Flux file', /main\.yaml .*more than 100 levels of nesting/, { far: 1e5 }],
  ['Uses of one YAML anchor, itself included', /main\.yaml .*alias count/],
  ["A child's message", /"child".*longer than 134217728 bytes/, { ...PAST_ONLY, far: 2 ** 34 }],
  ["Nesting in a child's message", /"child".*more than 500 levels of nesting/, { ...PAST_ONLY, far: 1e6 }],
  ['An HTTP body, or a Thrift frame', /^413: .*maxRequestBytes/],
  ['The path and headers of an HTTP request', /^431/, { at: 16_000, far: 32_000 }],
  ['Counters and gauges of a task', /^INVALID_OPTION: .*"count".*10000/],
])('%s', async (limit, refusal, sizes = {}) => {
  const value = documented(limit);
  const { at = value, past = value + 1, far = value * 20 } = sizes;
  const allowed = at === null ? [] : [at];
  const args = [...CAPPED, ATTEMPT, limit, ...[...allowed, past, far].map(String)];
  const { code, signal, stdout, stderr } = await launch('bash', args, { cwd: project({})() }).ended;
  expect({ code, signal }, stderr).toEqual({ code: 0, signal: null });
  const refused = expect.stringMatching(refusal);
  expect(JSON.parse(stdout)).toEqual([...allowed.map(() => null), refused, refused]);
});
