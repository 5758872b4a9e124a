import { WaterspoutError } from '../../base/errors.js';
import { preview } from '../../base/preview.js';
import { type Context, type Fields, type GraphDescription, type Named, value } from '../../index.js';
import { edgesOf, fieldListOf } from '../description.js';
import { bytesOfTable } from '../wire/flatbuffer.js';
import { toStorm } from './values.js';

export type Tuple = Readonly<Record<string, unknown>>;

/** A spout's or a bolt's, as its module declared it. */
export interface Definition {
  readonly output?: Fields;
  readonly streams?: Named;
  open(context: never, out: never): unknown;
}

export const DEAD_LETTERS = 'deadLetters';
export const LETTER_FIELDS: Fields = { tuple: value(), failure: value() };

/** A shell spout cannot have a stream of that name here, and a package's Flux file should run here too. */
export const nameOnStorm = (stream: string) => (stream === DEAD_LETTERS ? 'waterspout-dead-letters' : stream);

/** Flux cannot declare a stream with no fields. */
export const FILLER_FIELD = 'nothing';

export function fieldsOf({ output = {}, streams = {} }: Definition, stream: string): Fields {
  if (stream === 'default') return output;
  return Object.hasOwn(streams, stream) ? streams[stream] : LETTER_FIELDS;
}

/** One of a component's own streams, on its way to Storm. */
export class Outlet {
  private readonly fields: readonly { readonly name: string; readonly type: string; readonly isKey: boolean }[];
  private readonly directTasks: readonly number[];

  constructor(
    readonly name: string,
    private readonly context: Pick<Context, 'component' | 'tasksOf'>,
    graph: GraphDescription,
  ) {
    const edges = edgesOf(graph).filter(({ component, stream }) => component === context.component && stream === name);
    const fields = fieldListOf(graph, context.component, name);
    this.fields = fields.map((field) => ({ ...field, isKey: edges.some((edge) => edge.fields?.includes(field.name)) }));
    this.directTasks = edges.flatMap(({ grouping, to }) => (grouping === 'direct' ? context.tasksOf(to) : []));
  }

  /** Storm would drop a tuple for the wrong task in silence. `task` is undefined for a plain emit. */
  checkTarget(task: number | undefined): void {
    const { directTasks } = this;
    if (task === undefined ? directTasks.length === 0 : directTasks.includes(task)) return;
    const problem =
      task === undefined ? 'needs emitDirect' : `has no direct subscriber with the task id ${preview(task)}`;
    throw new WaterspoutError('INVALID_TUPLE', `The stream "${this.name}" of "${this.context.component}" ${problem}`);
  }

  /** Only the declared fields. */
  pick(tuple: Tuple): Tuple {
    return Object.fromEntries(this.fields.map(({ name }) => [name, tuple?.[name]]));
  }

  /** The tuple must have passed the engine's check. */
  valuesOf(tuple: Tuple): unknown[] {
    if (this.fields.length === 0) return [null];
    return this.fields.map(({ name, type, isKey }) => {
      const given = type === 'flatbuffer' ? bytesOfTable(tuple[name]) : tuple[name];
      // These are equal as keys, and would not be to Storm.
      if (isKey && given === 0) return 0;
      if (isKey && given instanceof Uint8Array) return toStorm(Buffer.from(given));
      return toStorm(given === undefined && type !== 'value' ? null : given);
    });
  }
}

export function refusedOnStorm(what: string): WaterspoutError {
  return new WaterspoutError('INVALID_TOPOLOGY', `${what}, which Storm cannot honour`);
}

/** What `emit` returns. Storm chooses the tasks later, so any look at them is refused. */
export const UNKNOWN_TASKS: readonly number[] = new Proxy([], {
  get(_target, key) {
    if (key === 'then') return undefined;
    throw refusedOnStorm('The task ids that emit returns were read');
  },
});
