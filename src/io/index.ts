export type { FileOptions } from './file-definition.js';
export { fromIterable } from './from-iterable.js';
export { jsonLines } from './json-lines.js';
export { lines } from './lines.js';
