export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === 'object' && value !== null && typeof (value as PromiseLike<unknown>).then === 'function';
}

/**
 * Settles as `work` does or, if the `listeners` are called first, as `otherwise` does.
 * A race with a promise that lives long would be kept in memory for as long.
 */
export function unlessCalled<T>(
  listeners: Set<() => void>,
  work: Promise<T>,
  otherwise: () => T | Promise<T>,
): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const listener = () => void Promise.resolve(otherwise()).then(resolve, reject);
  listeners.add(listener);
  work.then(resolve, reject);
  return promise.finally(() => listeners.delete(listener));
}
