import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';

const nodeDirectory = dirname(dirname(process.execPath));
execFileSync(
  process.execPath,
  [process.env.npm_config_node_gyp ?? '', 'rebuild', '--jobs=max', `--nodedir=${nodeDirectory}`, '--loglevel=warn'],
  { stdio: 'inherit' },
);
