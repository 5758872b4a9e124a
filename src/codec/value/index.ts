// The codec of `value()` fields. `tags.ts` lists what it writes.

export { valueCopier } from './copy.js';
export { valueMeasurer } from './measure.js';
export { readValue } from './read.js';
export { UnsupportedValue } from './unsupported.js';
export { valueWriter } from './write.js';
