// Figures for people to read, in three digits.

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });
const PLAIN = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

/** Such as 1.25M. */
export const amount = (count: number): string => COMPACT.format(count);

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function duration(ms: number): string {
  if (ms >= 1000) return `${PLAIN.format(ms / 1000)} s`;
  if (ms >= 1 || ms === 0) return `${PLAIN.format(ms)} ms`;
  return ms >= 0.001 ? `${PLAIN.format(ms * 1e3)} µs` : `${PLAIN.format(ms * 1e6)} ns`;
}

export function bytes(count: number): string {
  const step = Math.max(0, Math.min(3, Math.floor(Math.log10(count) / 3)));
  return `${PLAIN.format(count / 1000 ** step)} ${['B', 'kB', 'MB', 'GB'][step]}`;
}

/** Such as "1 task" and "1,024 tasks", with every digit. */
export const counted = (count: number, noun: string): string =>
  `${WHOLE.format(count)} ${noun}${count === 1 ? '' : 's'}`;
