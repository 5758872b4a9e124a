// Records from one source mostly have the same keys in the same order. A regular expression for that layout checks all
// of a record and picks out the wanted fields, in about a third of the time that `JSON.parse` takes to build everything.
//
// Each pattern matches only valid JSON. Alternatives differ in their first character, so a mismatch takes linear time.

export type JsonObject = Record<string, unknown>;

const PLAIN = String.raw`[^"\\\x00-\x1f]*`;
const ESCAPED = String.raw`\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${PLAIN}`;
const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const SCALAR = `(?:"${PLAIN}(?:${ESCAPED})*"|${NUMBER}|true|false|null)`;
const NOTHING = '(?!)';

/** Long texts are mostly long strings, which `JSON.parse` reads as quickly. */
const LONGEST_TEXT = 1024;
const LONGEST_PATTERN = 8192;
const DEEPEST = 4;
/** V8 makes a substring of this length a view, which keeps all the text around it alive. */
const SHORTEST_VIEW = 13;

enum Form {
  string,
  number,
  other,
}

/** Each has two groups. The first is the value, unless that is null. The second matches if a string has escapes. */
const GROUPS = {
  [Form.string]: () => `(?:"(${PLAIN}(${ESCAPED})*)"|null)`,
  [Form.number]: () => `(?:(${NUMBER})()|null)`,
  [Form.other]: (sample: unknown) => `(${patternOf(sample, 1)})()`,
};

/** Reads the `fields` of records whose layout has become usual, to the same values as `JSON.parse`. */
export class JsonLayout {
  private pattern: RegExp | null = null;
  /** The fields that the pattern has, in its order. */
  private picks: readonly { readonly name: string; readonly form: Form }[] = [];
  /** Misses, less the matches since. */
  private deficit = 0;
  /** It doubles, so records that have no usual layout cost few patterns. */
  private patience = 16;

  /** No field may be named `__proto__`. */
  constructor(private readonly fields: Readonly<JsonObject>) {}

  read(text: string): JsonObject | null {
    const { pattern, picks } = this;
    const match = pattern === null || text.length > LONGEST_TEXT ? null : pattern.exec(text);
    if (match === null) return null;
    if (this.deficit > 0) this.deficit--;
    const record: JsonObject = {};
    for (let index = 0; index < picks.length; index++) {
      const { name, form } = picks[index];
      record[name] = fieldValue(form, match[2 * index + 1], match[2 * index + 2]);
    }
    return record;
  }

  /** Takes a record that `read` could not, as parsed from `text`. */
  missed(record: JsonObject, text: string): void {
    if (text.length > LONGEST_TEXT || ++this.deficit < this.patience) return;
    this.deficit = 0;
    this.patience *= 2;
    const picks = Object.keys(record)
      .filter((name) => Object.hasOwn(this.fields, name))
      .map((name) => ({ name, form: formOf(this.fields[name], record[name]) }));
    const source = objectPattern(record, (value, key) => {
      const pick = picks.find(({ name }) => name === key);
      return pick ? GROUPS[pick.form](value) : patternOf(value, 1);
    });
    this.picks = picks;
    this.pattern = source.length > LONGEST_PATTERN ? null : new RegExp(`^${source}$`);
  }
}

function formOf(type: unknown, sample: unknown): Form {
  if (typeof sample === 'string' || type === 'string?') return Form.string;
  return typeof sample === 'number' || type === 'number?' || type === 'int32?' ? Form.number : Form.other;
}

function fieldValue(form: Form, text: string | undefined, escaped: string | undefined): unknown {
  if (text === undefined) return null;
  if (form === Form.number) return Number(text);
  if (form === Form.other) return text === 'true' || (text !== 'false' && JSON.parse(text));
  if (escaped !== undefined) return JSON.parse(`"${text}"`);
  // Cutting a joined string makes V8 copy it.
  return text.length < SHORTEST_VIEW ? text : ` ${text}`.slice(1);
}

/** For values that are shaped like `sample`. It has no groups. */
function patternOf(sample: unknown, depth: number): string {
  if (typeof sample !== 'object' || sample === null) return SCALAR;
  if (depth > DEEPEST) return NOTHING;
  const inner = (value: unknown) => patternOf(value, depth + 1);
  const container = Array.isArray(sample)
    ? String.raw`\[(?:${inner(sample[0])}(?:, ?(?!\])|(?=\])))*\]`
    : objectPattern(sample, inner);
  return `(?:${container}|null)`;
}

function objectPattern(sample: object, patternFor: (value: unknown, key: string) => string): string {
  const members = Object.entries(sample).map(
    ([key, value]) => `${RegExp.escape(JSON.stringify(key))}: ?${patternFor(value, key)}`,
  );
  return String.raw`\{${members.join(', ?')}\}`;
}
