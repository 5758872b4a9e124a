export { type ErrorCode, type Failure, WaterspoutError } from './base/errors.js';
export type { Options } from './base/options.js';
export type { Logger } from './base/settings.js';
export type { Codec, Emit, Fields, FieldType, Key, Tuple } from './codec/fields.js';
export { flatbuffer, value } from './codec/fields.js';
export type * from './topology/components.js';
export type * from './topology/streams.js';
