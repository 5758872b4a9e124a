/** Writes what examples/word-count.ts does, in one piece. */
export function printCounts(counts: ReadonlyMap<string, number>): void {
  let output = '';
  for (const [word, count] of counts) output += `${count}\t${word}\n`;
  process.stdout.write(output);
}
