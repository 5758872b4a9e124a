// A value is one tag byte and then what the tag's comment says, in BatchWriter's primitives. A count is an int32.

export const UNDEFINED = 0;
export const NULL = 1;
export const FALSE = 2;
export const TRUE = 3;
/** An int32. */
export const INT32 = 4;
/** A number. */
export const NUMBER = 5;
/** A string. */
export const STRING = 6;
/** A bigint. */
export const BIGINT = 7;
/** A number of milliseconds. */
export const DATE = 8;
/** A blob. */
export const BUFFER = 9;
/** A blob. */
export const UINT8_ARRAY = 10;
/** A count, and that many values. */
export const ARRAY = 11;
/** A count, and that many int32s. */
export const INT32_ARRAY = 12;
/** A count, and that many numbers. */
export const NUMBER_ARRAY = 13;
/** A count, and that many values. */
export const SET = 14;
/** A count, and that many pairs of values. */
export const MAP = 15;
/** A count, and that many pairs of a string and a value. */
export const OBJECT = 16;
/** The same, for an object with no prototype. */
export const BARE_OBJECT = 17;
/** A tag from FIRST_SHAPE up, the keys that it stands for from here on (a string of JSON), and a value for each key. */
export const NEW_SHAPE = 18;
/** This tag and all above it: a value for each key. The NEW_SHAPE that gave the keys is earlier in the same batch. */
export const FIRST_SHAPE = 19;

export const SHAPES_PER_BATCH = 256 - FIRST_SHAPE;
