/** A field of this name travels with its tuple, but is neither described nor among the tuple's keys. Declare it last. */
export const HIDDEN_FIELD = '__hidden';
