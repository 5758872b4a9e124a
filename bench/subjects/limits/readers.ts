// Inputs that grow: files, and a child's messages.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Fields, type Named, type SpoutDefinition, start, Topology } from 'waterspout';
import { jsonLines, lines } from 'waterspout/io';
import { readFlux } from '../../../src/storm/flux/read.js';
import { WRAPPERS } from '../../../src/storm/flux/wrappers.js';
import { JsonSerializer } from '../../../src/storm/wire/json-serializer.js';
import { MsgpackSerializer } from '../../../src/storm/wire/msgpack-serializer.js';
import type { Message, Serializer } from '../../../src/storm/wire/serializer.js';
import { type Job, range } from './sized.js';

/** What one read of a pipe gives. */
const PIPE_BYTES = 65_536;

/** Returns their paths. They last as long as the process. */
function save(texts: readonly string[]): string[] {
  const folder = mkdtempSync(join(tmpdir(), 'waterspout-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const paths = texts.map((_, index) => join(folder, String(index)));
  for (const [index, path] of paths.entries()) writeFileSync(path, texts[index]);
  return paths;
}

/** Reads on this thread, and checks how many characters `field` had in all. */
function reading<F extends Fields, S extends Named>(
  spout: SpoutDefinition<F, S, unknown>,
  field: keyof F,
  units: number,
) {
  let seen = 0;
  const topology = new Topology('read', import.meta.url);
  topology.bolt('sink', {
    inputs: [topology.spout('source', spout).shuffleGrouping()],
    open: () => ({
      execute(tuple) {
        seen += String(tuple[field]).length;
      },
    }),
  });
  return async () => {
    await (await start(topology, { threads: 0 })).done;
    assert.equal(seen, units);
  };
}

function message(serializer: Serializer, size: number) {
  serializer.write({ command: 'emit', tuple: [range(size).map((n) => n * 1e9 + 0.5), 2n ** 60n] });
  const bytes = Buffer.from(serializer.take());
  return () => {
    const heard: Message[] = [];
    const listener = { message: (one: Message) => heard.push(one), stray: assert.fail };
    for (let at = 0; at < bytes.length; at += PIPE_BYTES)
      serializer.read(bytes.subarray(at, at + PIPE_BYTES), listener);
    assert.equal((heard[0].tuple as unknown[][])[0].length, size);
  };
}

export const READERS = {
  'bytes in a line': {
    prepare: (size) => reading(lines(save([`${'é'.repeat(size / 2)}\n`.repeat(4)])), 'line', 2 * size),
  },

  'bytes in a line of JSON': {
    prepare(size) {
      const line = `{"id":9007199254740993,"text":"${'\\"'.repeat(size / 2)}"}\n`;
      return reading(jsonLines(save([line.repeat(2)]), { id: 'bigint', text: 'string' }), 'text', size);
    },
  },

  files: { prepare: (size) => reading(lines(save(range(size).map(() => 'a\n'))), 'line', size) },

  "numbers in a child's JSON": { prepare: (size) => message(new JsonSerializer(), size) },

  "numbers in a child's MessagePack": { prepare: (size) => message(new MsgpackSerializer(), size) },

  'bolts in a Flux file': {
    prepare(size) {
      const component = (kind: 'spout' | 'bolt', n: number) =>
        `- id: c${n}\n  className: ${WRAPPERS[kind]}\n  constructorArgs: [[python3, c${n}.py], [word]]\n`;
      const bolts = range(size).map((n) => component('bolt', n + 1));
      const streams = range(size).map((n) => `- { from: c${n}, to: c${n + 1}, grouping: { type: SHUFFLE } }\n`);
      const [path] = save([`spouts:\n${component('spout', 0)}bolts:\n${bolts.join('')}streams:\n${streams.join('')}`]);
      return () => assert.equal(readFlux(path, {}, assert.fail).bolts.length, size);
    },
  },
} satisfies Record<string, Job>;
