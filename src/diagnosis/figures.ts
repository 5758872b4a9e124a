export function sumOf<T>(items: readonly T[], figureOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + figureOf(item), 0);
}

export function meanOf<T>(items: readonly T[], figureOf: (item: T) => number): number {
  return sumOf(items, figureOf) / items.length;
}

/** The first of those with the highest figure. There must be one. */
export function topOf<T>(items: readonly T[], figureOf: (item: T) => number): T {
  return items.reduce((top, item) => (figureOf(item) > figureOf(top) ? item : top));
}

/** What each figure has gained, divided by `span`. With no `before` they began at 0, and with no span they are 0. */
export function gainOf<T extends Record<keyof T, number>>(before: T | null, after: T, span: number): T {
  const names = Object.keys(after) as (keyof T)[];
  const gains = names.map((name) => [name, span > 0 ? Math.max(0, after[name] - (before?.[name] ?? 0)) / span : 0]);
  return Object.fromEntries(gains);
}
