// node scripts/build.js STEP…

import { build } from './steps/index.js';

await build(process.argv.slice(2));
