/** Text as a JavaScript string literal. This is the only way by which users' names enter generated code. */
export const quote = (text: string): string => JSON.stringify(text);

/** A key of an object literal. A plain `"__proto__":` would set the prototype, and a computed one does not. */
export const literalKey = (name: string): string => (name === '__proto__' ? `[${quote(name)}]` : quote(name));

let compiled = 0;

/** Generated code in the making, and the values that it refers to. */
export class Source {
  private readonly names = new Map<unknown, string>();
  private readonly taken = new Set<string>();

  /** The name under which the code sees `value`. `hint` is an identifier of ours, never a user's text. */
  bind(hint: string, value: unknown): string {
    let name = this.names.get(value);
    if (name !== undefined) return name;
    name = this.taken.has(hint) ? `${hint}_${this.names.size}` : hint;
    this.names.set(value, name);
    this.taken.add(name);
    return name;
  }

  /** Runs `body` as a function and returns what it returns. */
  compile<T>(body: string): T {
    // V8 shares type feedback between equal sources, so each gets a name of its own.
    const code = `'use strict';\nconst [${[...this.names.values()].join(', ')}] = bound;\n${body}\n//# sourceURL=waterspout:generated/${++compiled}`;
    return new Function('bound', code)([...this.names.keys()]) as T;
  }
}

/** Joins statements, leaving out those that do not apply. */
export function lines(...parts: (string | false | null)[]): string {
  return parts.filter((part) => part).join('\n');
}

/** `head { … }`, with the statements indented. */
export function block(head: string, ...parts: (string | false | null)[]): string {
  // Only at \n: a regular expression's `^` also matches after U+2028, which a quoted name may contain.
  return `${head} {\n  ${lines(...parts).replaceAll('\n', '\n  ')}\n}`;
}
