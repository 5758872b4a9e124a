const BACKSLASH = 0x5c;

/**
 * JSON text with `edit` applied to all that lies between its strings. A regular expression for a string would run out
 * of stack on millions of escapes, and take quadratic time over one that is never closed.
 */
export function editOutsideStrings(text: string, edit: (stretch: string) => string): string {
  let edited = '';
  let at = 0;
  for (let start = text.indexOf('"'); start >= 0; start = text.indexOf('"', at)) {
    const end = endOfString(text, start);
    edited += edit(text.slice(at, start)) + text.slice(start, end);
    at = end;
  }
  return edited + edit(text.slice(at));
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}
