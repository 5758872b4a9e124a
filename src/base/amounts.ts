// Figures for people to read, in three digits.

/** The first format loads ICU's data, which would hold up the start of every run. */
function lazyFormat(options: Intl.NumberFormatOptions): (value: number) => string {
  let format: Intl.NumberFormat | undefined;
  return (value) => {
    format ??= new Intl.NumberFormat('en-US', options);
    return format.format(value);
  };
}

const whole = lazyFormat({ maximumFractionDigits: 2 });
const plain = lazyFormat({ maximumSignificantDigits: 3 });

/** Such as 1.25M. */
export const amount = lazyFormat({ notation: 'compact', maximumSignificantDigits: 3 });

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function duration(ms: number): string {
  if (ms >= 1000) return `${plain(ms / 1000)} s`;
  if (ms >= 1 || ms === 0) return `${plain(ms)} ms`;
  return ms >= 0.001 ? `${plain(ms * 1e3)} µs` : `${plain(ms * 1e6)} ns`;
}

export function bytes(count: number): string {
  const step = Math.max(0, Math.min(3, Math.floor(Math.log10(count) / 3)));
  return `${plain(count / 1000 ** step)} ${['B', 'kB', 'MB', 'GB'][step]}`;
}

/** Such as "1 task" and "1,024 tasks", with every digit. */
export const counted = (count: number, noun: string): string => `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
