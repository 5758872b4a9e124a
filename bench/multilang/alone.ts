// A child with no host. All that it will read is written beforehand, the task ids too, so it never waits for an answer.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Workload } from '../storm/workload.js';
import type { PythonBolt } from '../subjects/multilang/topology.js';

const TUPLES = 10_000;
const PIPELINE = `cat "$1" | python3 "$2" | grep -c '"command": "ack"' || true`;

const framed = (message: unknown) => `${JSON.stringify(message)}\nend\n`;

/** Tuples a second, with the time that it takes to start left out. */
export async function rateAlone(bolt: PythonBolt, workload: Workload, readsTaskIds: boolean): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'waterspout-bench-'));
  const context = { componentid: 'split', 'source->stream->fields': { source: { default: ['id', 'text'] } } };
  const answers = readsTaskIds ? framed([3]).repeat(workload.fanOut) : '';
  const tupleAt = (id: number) => [id, workload.texts[id % workload.texts.length]];

  async function secondsFor(length: number): Promise<number> {
    const messages = Array.from(
      { length },
      (_, id) => framed({ id: `${id}`, comp: 'source', stream: 'default', task: 1, tuple: tupleAt(id) }) + answers,
    );
    const input = join(folder, 'input');
    writeFileSync(input, framed({ conf: {}, context, pidDir: folder }) + messages.join(''));
    const env = { ...process.env, PYTHONPATH: bolt.libraries, PYTHONUNBUFFERED: '' };
    const startMs = performance.now();
    const { stdout } = await promisify(execFile)('bash', ['-c', PIPELINE, 'bash', input, bolt.script], { env });
    assert.equal(Number(stdout), length, 'The child acked the wrong number of tuples');
    return (performance.now() - startMs) / 1000;
  }

  try {
    return TUPLES / ((await secondsFor(TUPLES)) - (await secondsFor(0)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
