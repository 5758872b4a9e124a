// One process of `npm run simulate`. It plays every `stride`th seed, and reports each to its parent.

import { simulate } from './simulate.js';

const MOST_COMPILED = 5000;

const [first, last, stride] = process.argv.slice(2, 5).map(Number);
const log = process.argv[5] === 'verbose' ? console.log : undefined;

// The engine names each piece of generated code apart, so that V8 tunes it for its one use. Here none runs long enough
// to gain by that, and the same few thousand are wanted over and over.
const compiled = new Map();
globalThis.Function = new Proxy(Function, {
  construct(Original, [parameter, named]) {
    const code = named.slice(0, named.lastIndexOf('//# sourceURL='));
    if (compiled.size > MOST_COMPILED) compiled.clear();
    if (!compiled.has(code)) compiled.set(code, new Original(parameter, code));
    return compiled.get(code);
  },
});

for (let seed = first; seed <= last; seed += stride) {
  const result = await simulate(seed, log).then(
    ({ seen }) => ({ seen: [...seen.keys()] }),
    ({ message }) => ({ failure: message }),
  );
  await new Promise((resolve) => process.send(result, resolve));
}
process.disconnect();
