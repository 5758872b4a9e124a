/** A copy with some properties changed. Unlike with a spread, that of an instance is still one of its class. */
export function amended<T extends object, U extends object>(original: T, changes: U): Omit<T, keyof U> & U {
  return { __proto__: Object.getPrototypeOf(original ?? {}), ...original, ...changes };
}
