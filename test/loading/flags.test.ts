import { expect, test } from 'vitest';
import { node, project } from '../cli/processes.js';
import { JAVASCRIPT } from './sources.js';

test("threads start from a host that has both --input-type and flags of V8's, and see its arguments", async () => {
  const path = project({ 'topology.mjs': `console.log(process.argv.slice(2).join()); ${JAVASCRIPT}` });
  const script = `
    import { start } from 'waterspout';
    import topology from './topology.mjs';
    await (await start(topology, { threads: 1 })).done;`;
  const flags = ['--max-old-space-size=900', '--input-type=module', '--eval', script];
  const { stdout, stderr } = await node([...flags, 'name', 'a', '"b#%'], { cwd: path() }).ended;
  expect(stdout, stderr).toBe('a,"b#%\na,"b#%\nsum 6\n');
});
