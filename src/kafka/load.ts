import { WaterspoutError } from '../base/errors.js';

/** The tasks' code imports the client library, which is optional and slow to load. Only their threads pay for it. */
export function loadTasks(): Promise<typeof import('./tasks.js')> {
  return import('./tasks.js').catch((cause) => {
    if (cause?.code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    const advice = 'npm install @platformatic/kafka';
    throw new WaterspoutError('FATAL', `waterspout/kafka needs its client library: ${advice}`, { cause });
  });
}
