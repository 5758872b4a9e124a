import { stringify } from 'yaml';
import type { ComponentDescription, GraphDescription } from '../../index.js';
import { edgesOf } from '../description.js';
import { FIELDS_CLASS, GROUPING_TYPES, PARTIAL_KEY_CLASS } from '../flux/streams.js';
import { WRAPPERS } from '../flux/wrappers.js';
import { DEAD_LETTERS, FILLER_FIELD, LETTER_FIELDS, nameOnStorm } from '../guest/streams.js';

export interface Deployment {
  /** What each task runs, in the jar's `resources`. */
  readonly command: readonly string[];
  readonly workers: number;
  /** In the order of the components. */
  readonly tasks: readonly number[];
  readonly messageTimeoutMs: number;
}

/** Without it, Storm fails on a child's direct emit: its parser gives an Integer where it expects a Long. */
const DIRECT_EMITS = '-DJSON_SMART_SIMPLE=1';

export function fluxFileOf(graph: GraphDescription, deployment: Deployment): string {
  const edges = edgesOf(graph);
  const ofKind = (wanted: 'spout' | 'bolt') =>
    graph.components.flatMap((component, index) =>
      component.kind === wanted ? [{ ...wrapperOf(component, deployment), parallelism: deployment.tasks[index] }] : [],
    );
  const document = {
    name: graph.name,
    config: {
      'topology.workers': deployment.workers,
      ...timeoutOf(graph, deployment),
      ...(edges.some(({ grouping }) => grouping === 'direct') && { 'topology.worker.childopts': DIRECT_EMITS }),
    },
    components: edges.flatMap(({ grouping, fields }, index) =>
      grouping === 'partialKey' ? [{ id: `key-${index}`, className: FIELDS_CLASS, constructorArgs: [fields] }] : [],
    ),
    spouts: ofKind('spout'),
    bolts: ofKind('bolt'),
    streams: edges.map(({ component, to, stream, grouping, fields }, index) => ({
      from: component,
      to,
      grouping: {
        type: GROUPING_TYPES[grouping as keyof typeof GROUPING_TYPES],
        streamId: nameOnStorm(stream),
        ...(grouping === 'fields' && { args: fields }),
        ...(grouping === 'partialKey' && {
          customClass: { className: PARTIAL_KEY_CLASS, constructorArgs: [{ ref: `key-${index}` }] },
        }),
      },
    })),
  };
  const style = { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', doubleQuotedAsJSON: true } as const;
  // Flux would take a dollar sign for a placeholder, and reads the file in whatever encoding the system has.
  return stringify(document, { ...style, aliasDuplicateObjects: false, lineWidth: 0 }).replace(
    /[$\x7f-\u{10ffff}]/gu,
    escaped,
  );
}

function escaped(character: string): string {
  return `\\U${character.codePointAt(0)?.toString(16).padStart(8, '0')}`;
}

function wrapperOf({ id, kind, streams }: ComponentDescription, { command }: Deployment) {
  const declared = streams.map(({ name, fields }) => [
    nameOnStorm(name),
    fields.length > 0 ? fields.map((field) => field.name) : [FILLER_FIELD],
  ]);
  if (kind === 'spout') declared.push([nameOnStorm(DEAD_LETTERS), Object.keys(LETTER_FIELDS)]);
  const configMethods = declared.map((args) => ({ name: 'setNamedStream', args }));
  return { id, className: WRAPPERS[kind], constructorArgs: [command], configMethods };
}

/** As here, a tuple may wait for each bolt's tick on top of its timeout. */
function timeoutOf(graph: GraphDescription, { messageTimeoutMs }: Deployment): object {
  if (messageTimeoutMs === Infinity) return { 'topology.enable.message.timeouts': false };
  const ticksMs = graph.components.reduce((sum, one) => sum + (one.kind === 'bolt' ? (one.tickMs ?? 0) : 0), 0);
  return { 'topology.message.timeout.secs': Math.ceil((messageTimeoutMs + ticksMs) / 1000) };
}
