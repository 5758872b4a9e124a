import { quote } from '../source.js';

/** How many containers may lie inside one another. It also ends every cycle. */
export const MAX_DEPTH = 256;
const SHOWN_STEPS = 12;
const SHOWN_KEY_UNITS = 40;
const TAKES =
  'a value() takes only plain objects, arrays, Map, Set, Date, Buffer, Uint8Array, ' +
  'strings, numbers, bigints, booleans, null and undefined';

/** Its message continues the sentence `field "x" …`. */
export class UnsupportedValue extends Error {
  /** From the root down to what was found: each container, and the step taken from it. */
  private readonly path: { container: object; step: string }[] = [];

  constructor(
    private readonly found: string,
    private readonly advice = TAKES,
  ) {
    super();
    this.explain();
  }

  /** Notes, while the stack unwinds, that the trouble lies at `step` of `container`. */
  within(container: object, step: string): void {
    this.path.unshift({ container, step });
    this.explain();
  }

  private explain(): void {
    const seen = new Set<object>();
    const repeated = this.path.findIndex(({ container }) => seen.size === seen.add(container).size);
    this.message =
      repeated < 0
        ? `holds ${this.found}${this.place(this.path.length)}; ${this.advice}`
        : `holds a circular reference${this.place(repeated)}; a value() cannot contain itself`;
  }

  private place(stepCount: number): string {
    const steps = this.path.slice(0, Math.min(stepCount, SHOWN_STEPS)).map(({ step }) => step);
    return stepCount === 0 ? '' : ` at ${steps.join('')}${stepCount > SHOWN_STEPS ? '…' : ''}`;
  }
}
UnsupportedValue.prototype.name = 'UnsupportedValue';

export function unsupported(value: unknown): UnsupportedValue {
  if (typeof value !== 'object') return new UnsupportedValue(`a ${typeof value}`);
  const prototype = Object.getPrototypeOf(value);
  const name = prototype && Object.hasOwn(prototype, 'constructor') && prototype.constructor?.name;
  return new UnsupportedValue(name ? `an instance of ${name}` : 'an object with a prototype of its own');
}

/** The depth of what lies inside a container at `depth`. */
export function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new UnsupportedValue(`more than ${MAX_DEPTH} levels of nesting`, 'make it flatter');
}

/** Adds a step to the path of an UnsupportedValue. What a getter threw passes as it is. */
export function located(error: unknown, container: object, step: string): unknown {
  if (error instanceof UnsupportedValue) error.within(container, step);
  return error;
}

export function propertyStep(key: string): string {
  const shown = key.length > SHOWN_KEY_UNITS ? `${key.slice(0, SHOWN_KEY_UNITS)}…` : key;
  return /^[A-Za-z_$][\w$]*$/.test(shown) ? `.${shown}` : `[${quote(shown)}]`;
}
