import { isMap, isSet } from 'node:util/types';
import { quote } from '../source.js';

/** How many containers may lie inside one another. It also ends every cycle. */
export const MAX_DEPTH = 256;
const SHOWN_STEPS = 12;
const SHOWN_KEY_UNITS = 40;
const TAKES =
  'a value() takes only plain objects, arrays, Map, Set, Date, Buffer, Uint8Array, ' +
  'strings, numbers, bigints, booleans, null and undefined';

/** A step from a container to what it holds: an index, a key, or a place in a Map or Set. */
export type Step = number | string;

/** Its message continues the sentence `field "x" …`. */
export class UnsupportedValue extends Error {
  /** From the root down to what was found. */
  private readonly path: { container: object; step: Step }[] = [];

  constructor(
    readonly found: string,
    private readonly advice = TAKES,
  ) {
    super(`holds ${found}; ${advice}`);
  }

  get isCircular(): boolean {
    return this.stepsToRepeat() >= 0;
  }

  /** Notes, while the stack unwinds, that the trouble lies at `step` of `container`. */
  within(container: object, step: Step): void {
    this.path.unshift({ container, step });
  }

  /** Puts the path in the message, once the stack has unwound. */
  located(): this {
    this.message = this.isCircular
      ? `holds a circular reference${this.place(this.stepsToRepeat())}; a value() cannot contain itself`
      : `holds ${this.found}${this.place(this.path.length)}; ${this.advice}`;
    return this;
  }

  private stepsToRepeat(): number {
    const containers = this.path.map(({ container }) => container);
    return containers.findIndex((container, index) => containers.indexOf(container) < index);
  }

  private place(stepCount: number): string {
    const shown = this.path.slice(0, Math.min(stepCount, SHOWN_STEPS));
    const steps = shown.map(({ container, step }) => stepText(container, step)).join('');
    return stepCount === 0 ? '' : ` at ${steps}${stepCount > SHOWN_STEPS ? '…' : ''}`;
  }
}
UnsupportedValue.prototype.name = 'UnsupportedValue';

/** A Map's steps count its keys and values in turn. */
function stepText(container: object, step: Step): string {
  if (typeof step === 'string') {
    const key = step.length > SHOWN_KEY_UNITS ? `${step.slice(0, SHOWN_KEY_UNITS)}…` : step;
    return /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${quote(key)}]`;
  }
  if (isMap(container)) return `.${step % 2 === 0 ? 'keys' : 'values'}()[${step >> 1}]`;
  return isSet(container) ? `.values()[${step}]` : `[${step}]`;
}

export function unsupported(value: unknown): UnsupportedValue {
  if (typeof value !== 'object') return new UnsupportedValue(`a ${typeof value}`);
  const prototype = Object.getPrototypeOf(value);
  const name = prototype && Object.hasOwn(prototype, 'constructor') && prototype.constructor?.name;
  return new UnsupportedValue(name ? `an instance of ${name}` : 'an object with an unusual prototype');
}

/** The depth of what lies inside a container at `depth`. */
export function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new UnsupportedValue(`more than ${MAX_DEPTH} levels of nesting`, 'make it flatter');
}
