// The codec of `value()` fields. `tags.ts` lists what it writes.

export { copyValue } from './copy.js';
export { measureValue } from './measure.js';
export { readValue } from './read.js';
export { UnsupportedValue } from './unsupported.js';
export { writeValue } from './write.js';
