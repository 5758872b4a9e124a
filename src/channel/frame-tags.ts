export const TUPLES_TAG = 0;

/**
 * A channel's only flow control is the room in its rings, of which a handle takes next to none. So a batch that is
 * charged for its blocks is followed by a frame of that length, which nobody writes or reads.
 */
export const BALLAST_TAG = 1;
