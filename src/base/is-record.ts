/** An object that holds its entries as properties. Arrays, maps, promises and the like do not. */
export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  const tag = Object.prototype.toString.call(value);
  return tag === '[object Object]' || tag === '[object Module]';
}
