import { expect } from 'vitest';
import { WaterspoutError } from '../../src/base/errors.js';

/** The message of the error that `action` must throw, with that code. */
export function refusal(code, action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(WaterspoutError);
    expect(error.code).toBe(code);
    return error.message;
  }
  return expect.unreachable(`Nothing was refused with ${code}`);
}
