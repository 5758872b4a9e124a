// The two limits on a call. Both are checked on the host and again where the work is done, in the same words.

import { WaterspoutError } from '../base/errors.js';

export const PAST_DEADLINE = "the call's deadline passed before it was started";

export function callTooLarge(what: 'request is' | 'replies are', maxCallBytes: number): WaterspoutError {
  return new WaterspoutError(
    'TOO_LARGE',
    `The call's ${what} over maxCallBytes (${maxCallBytes}). Calls are for small requests and replies: ` +
      'stream large ones through app.send or app.writable, and read the results from an output',
  );
}
