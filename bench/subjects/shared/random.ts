/** Uniform in [0, 1), and the same for the same seed. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const remixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((remixed ^ (remixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** Lower-case letters, in a flat string as a parser would give. */
export function randomLetters(length: number, random: () => number): string {
  return String.fromCharCode(...Array.from({ length }, () => 97 + Math.floor(random() * 26)));
}
