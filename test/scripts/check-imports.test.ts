import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

function check(files) {
  const folder = mkdtempSync(join(tmpdir(), 'waterspout-imports-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, code] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), code);
  }
  return spawnSync(process.execPath, ['scripts/check-imports.js', folder], { encoding: 'utf8' });
}

test('imports that point down pass', () => {
  const result = check({
    'index.ts': "export * from './host/start.js';",
    'io/lines.ts': "import { a } from '../index.js';\nimport { b } from '../base/errors.js';",
    'routing/edge.ts': "import { a } from '../task/bolt.js';\nimport 'node:fs';",
    'codec/value/read.ts': "import { a } from '../fields.js';\n/**\n * import { b } from 'waterspout';\n */",
  });
  expect(result).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  ['codec/a.ts', "import { a } from '../link/a.js';", 'codec may not import link'],
  ['codec/value/a.ts', "import type {\n  A,\n} from '../../link/a.js';", 'codec may not import link'],
  ['ack/a.ts', "export * from '../flow/a.js';", 'ack may not import flow'],
  ['task/a.ts', "await import('../routing/a.js');", 'task may not import routing'],
  ['io/a.ts', "import '../topology/a.js';", 'io may not import topology'],
  ['host/a.ts', "import '../index.js';", 'host may not import index'],
  ['cli/a.ts', "import 'waterspout';", 'cli may not import waterspout'],
  ['utilities/a.ts', '', 'utilities is in no layer'],
])('%s fails with %j', (path, code, message) => {
  expect(check({ [path]: code })).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});
