/** Letters added, dropped, changed or swapped with a neighbour to turn one name into the other. Case is free. */
export function editDistance(oneName: string, otherName: string): number {
  const one = oneName.toLowerCase();
  const other = otherName.toLowerCase();
  let twoAbove: number[] = [];
  let above = Array.from({ length: other.length + 1 }, (_, column) => column);
  for (let line = 1; line <= one.length; line++) {
    const row = [line];
    for (let column = 1; column <= other.length; column++) {
      const changed = above[column - 1] + (one[line - 1] === other[column - 1] ? 0 : 1);
      const isSwap =
        line > 1 && column > 1 && one[line - 1] === other[column - 2] && one[line - 2] === other[column - 1];
      row.push(Math.min(changed, above[column] + 1, row[column - 1] + 1, isSwap ? twoAbove[column - 2] + 1 : Infinity));
    }
    [twoAbove, above] = [above, row];
  }
  return above[other.length];
}

/** The known name that is most like `name`, unless even that one has less than half in common with it. */
export function nearest(name: string, known: Iterable<string>): string | null {
  let best: string | null = null;
  let bestDistance = Infinity;
  for (const candidate of known) {
    const distance = editDistance(name, candidate);
    if (distance < bestDistance && distance <= Math.max(name.length, candidate.length) / 2) {
      best = candidate;
      bestDistance = distance;
    }
  }
  return best;
}

const MOST_NAMES_LISTED = 20;

/** The sentence that follows "unknown name" in an error: the likely name, or else the choice. */
export function suggest(name: string, known: readonly string[]): string {
  const likely = nearest(name, known);
  if (likely !== null) return `Did you mean ${JSON.stringify(likely)}?`;
  const listed = known.slice(0, MOST_NAMES_LISTED).map((candidate) => JSON.stringify(candidate));
  return `Use one of ${listed.join(', ')}${known.length > listed.length ? ', …' : ''}`;
}

const LONG_KEY_LETTERS = 8;

/** A different first letter makes another word, as `match` and `_batch` are to `batch`. */
export function isSlipOf(key: string, ours: string): boolean {
  const mostEdits = ours.length < LONG_KEY_LETTERS ? 1 : 2;
  return key.toLowerCase().startsWith(ours[0]) && editDistance(key, ours) <= mostEdits;
}
