// Checking, writing and copying a value are three walks over it. Each has general code that takes anything, and
// generates more for what keeps coming to one place.

import { block, lines, Source } from '../source.js';
import type { Properties } from './kind.js';
import { notNumericCode } from './number-arrays.js';
import { hotShape, type Shape } from './shapes.js';
import { deeper } from './unsupported.js';

/** Each site's arrays are spread over code of its own, which must be used often to be optimised. */
export const HOT_ARRAYS = 1024;
/** After this many objects of no hot shape in a row, only one in PROBE_EVERY is looked up. */
const MOST_MISSES = 4096;
const PROBE_EVERY = 17;
/** Trying more shapes in turn would cost as much as looking up the keys. */
const MOST_RECALLED = 4;

/** Handles any value. `context` is whatever the walk carries along. */
export type Visit<C, R> = (value: unknown, context: C, depth: number, site: Site<C, R>) => R;

export interface Walk<C, R> {
  readonly general: Visit<C, R>;
  /** What its generated code calls the context. */
  readonly context: string;
  /** Statements that handle `object`. `members` names the site of each key. */
  shapeCode(shape: Shape, members: readonly string[], source: Source): string;
  /** Statements that handle `array`. `elements` names their site. */
  arrayCode(elements: string, source: Source): string;
}

export interface Generated<C, R> {
  /** For a value that is known to be of the right form. `depth` is that of its members. */
  readonly handle: (value: object, context: C, depth: number) => R;
  /** Checks the form, and leaves any other to the general code. */
  readonly visit: Visit<C, R>;
}

/** A place in values, such as a field, or one key of one shape. It tends to hold the same form each time. */
export class Site<C, R> {
  /** The code for what was here last. */
  visit: Visit<C, R>;
  private contents: Site<C, R> | null = null;
  private recalled: { readonly shape: Shape; readonly code: Generated<C, R> }[] = [];
  private misses = 0;
  private arrayCount = 0;
  private arrays: Generated<C, R> | null = null;

  constructor(private readonly walk: Walk<C, R>) {
    this.visit = walk.general;
  }

  /** The site of all that a container holds, unless that has a hot shape. */
  get inner(): Site<C, R> {
    this.contents ??= new Site(this.walk);
    return this.contents;
  }

  /** The code for a value of one of the shapes that have been here before. */
  recall(value: unknown): Generated<C, R> | null {
    const { recalled } = this;
    for (let i = 0; i < recalled.length; i++) {
      const { shape, code } = recalled[i];
      if (code.visit === this.visit || !shape.fits?.(value)) continue;
      this.visit = code.visit;
      return code;
    }
    return null;
  }

  /** Counts a sighting of the object's keys, and returns their code once they are hot. */
  learnObject(object: Properties): Generated<C, R> | null {
    if (++this.misses > MOST_MISSES) {
      if (this.misses < MOST_MISSES + PROBE_EVERY) return null;
      this.misses = MOST_MISSES;
    }
    const shape = hotShape(Object.keys(object));
    if (shape === null) return null;
    this.misses = 0;
    const code = this.codeOf(shape) ?? this.compileShape(shape);
    this.visit = code.visit;
    this.remember(shape, code);
    return code;
  }

  /** The same for an array. V8 converts an array of numbers that is read by code which has also met other arrays. */
  learnArray(): Generated<C, R> | null {
    if (this.arrays === null) {
      if (++this.arrayCount < HOT_ARRAYS) return null;
      this.arrays = this.compileArrays();
    }
    this.visit = this.arrays.visit;
    return this.arrays;
  }

  /** Lets go of all code, and so of the shapes that it was for. */
  forget(): void {
    this.visit = this.walk.general;
    this.contents = this.arrays = null;
    this.recalled = [];
  }

  private remember(shape: Shape, code: Generated<C, R>): void {
    const { recalled } = this;
    let index = 0;
    // A shape keeps its place until it is out, so that a site with many does not pay to shuffle them.
    while (index < recalled.length && recalled[index].shape !== shape && recalled[index].shape.credit > 0) index++;
    if (index < MOST_RECALLED && recalled[index]?.shape !== shape) recalled[index] = { shape, code };
  }

  private codeOf({ code }: Shape): Generated<C, R> | null {
    for (let i = 0; i < code.length; i++) if (code[i].walk === this.walk) return code[i].generated as Generated<C, R>;
    return null;
  }

  private compileShape(shape: Shape): Generated<C, R> {
    const source = new Source();
    const sites = shape.keys.map(() => new Site(this.walk));
    const members = sites.map((site) => source.bind('member', site));
    const test = `${source.bind('fits', shape.fits)}(object)`;
    const generated = this.compile('object', test, this.walk.shapeCode(shape, members, source), source);
    shape.code.push({ walk: this.walk, generated, sites });
    return generated;
  }

  private compileArrays(): Generated<C, R> {
    const source = new Source();
    const statements = this.walk.arrayCode(source.bind('elements', this.inner), source);
    // Reading `length` shows V8 the hidden class, from which it knows the prototype without a call.
    const test = `Array.isArray(array) && ${notNumericCode} && Object.getPrototypeOf(array) === Array.prototype`;
    return this.compile('array', test, statements, source);
  }

  private compile(name: string, test: string, statements: string, source: Source): Generated<C, R> {
    const { general, context } = this.walk;
    return source.compile(
      lines(
        block(`function handle(${name}, ${context}, depth)`, statements),
        block(
          `function visit(${name}, ${context}, depth, site)`,
          `if (${test}) return handle(${name}, ${context}, ${source.bind('deeper', deeper)}(depth));`,
          `return ${source.bind('general', general)}(${name}, ${context}, depth, site);`,
        ),
        'return { handle, visit };',
      ),
    );
  }
}
