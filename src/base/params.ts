// Params often hold passwords. So an error names the param, and shows neither its value nor the error of the copy,
// which quotes what it could not take.

import { invalidOption } from './option-rules.js';

type Params = Readonly<Record<string, unknown>>;

/** Tasks on the host's own thread get the clone too, so that no result depends on where a task runs. */
export function cloneParams(params: Params): Params {
  const why = 'cannot be sent to a thread. Pass plain data, and make functions and connections in open';
  return copyParams(params, structuredClone, why);
}

/** `why` completes the error for a param on which `copy` throws. */
export function copyParams(params: Params, copy: (value: unknown) => unknown, why: string): Params {
  const copyOf = (key: string, value: unknown) => {
    try {
      return copy(value);
    } catch {
      throw invalidOption(`The option params has ${JSON.stringify(key)}, which ${why}`);
    }
  };
  return Object.fromEntries(Object.entries(params).map(([key, value]) => [key, copyOf(key, value)]));
}
