import { WaterspoutError } from '../../base/errors.js';

export function refusal(message: string, cause?: unknown): WaterspoutError {
  return new WaterspoutError('INVALID_TOPOLOGY', message, { cause });
}
