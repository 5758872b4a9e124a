// node attempt.mjs LIMIT SIZE… prints, for each size, null or the error that it was refused with.

import { ATTEMPTS } from './attempts.mjs';

const [limit, ...sizes] = process.argv.slice(2);
const outcomes = [];
for (const size of sizes) {
  try {
    await ATTEMPTS[limit](Number(size));
    outcomes.push(null);
  } catch (error) {
    outcomes.push(`${(error.cause ?? error).code ?? error.name}: ${error.message}`);
  }
}
console.log(JSON.stringify(outcomes));
