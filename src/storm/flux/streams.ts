import { isRecord } from '../../base/is-record.js';
import { suggest } from '../../base/nearest.js';
import type { FluxDocument } from './document.js';
import type { Entry } from './entry.js';
import type { StreamPlan } from './plan.js';

export const PARTIAL_KEY_CLASS = 'org.apache.storm.grouping.PartialKeyGrouping';
export const FIELDS_CLASS = 'org.apache.storm.tuple.Fields';

/** Flux's name for each of our groupings. */
export const GROUPING_TYPES = {
  shuffle: 'SHUFFLE',
  localOrShuffle: 'LOCAL_OR_SHUFFLE',
  fields: 'FIELDS',
  all: 'ALL',
  global: 'GLOBAL',
  none: 'NONE',
  direct: 'DIRECT',
  partialKey: 'CUSTOM',
} as const;

type Names = ReadonlySet<string> | ReadonlyMap<string, unknown>;

export function readStreams(document: FluxDocument): StreamPlan[] {
  const senders = new Set([...document.spouts.keys(), ...document.bolts.keys()]);
  const streams = document.streams.map((entry) => readStream(entry, senders, document));
  // As on Storm, a bolt subscribes to a stream once, and the last grouping wins.
  return [...new Map(streams.map((plan) => [JSON.stringify([plan.from, plan.stream, plan.to]), plan])).values()];
}

/** The one class among `components` that has a use here. */
export function fieldsOf(component: Entry): string[] {
  const className = component.get('className').text();
  if (className !== FIELDS_CLASS) {
    throw component.error(
      `is the Java class ${className}. Remove it, and put its settings in the module or program that takes its user's place`,
    );
  }
  const args = component.having(['id', 'className', 'constructorArgs']).get('constructorArgs').list();
  return args.flatMap((arg) => (Array.isArray(arg.value) ? arg.texts() : arg.text()));
}

function readStream(entry: Entry, senders: Names, { bolts, components }: FluxDocument): StreamPlan {
  entry.having(['name', 'from', 'to', 'grouping']);
  const grouping = entry.get('grouping').having(['type', 'streamId', 'args', 'customClass']);
  const type = oneOf(grouping.get('type'), new Set(Object.values(GROUPING_TYPES)));
  const kind = Object.entries(GROUPING_TYPES).find(([, name]) => name === type)?.[0] as StreamPlan['grouping'];
  const fields =
    kind === 'fields'
      ? grouping.get('args').texts()
      : kind === 'partialKey'
        ? partialKeyOf(grouping.get('customClass'), components)
        : [];
  return {
    from: oneOf(entry.get('from'), senders),
    stream: grouping.get('streamId').isGiven ? grouping.get('streamId').text() : 'default',
    to: oneOf(entry.get('to'), bolts),
    grouping: kind === 'fields' && fields.length === 0 ? 'global' : kind,
    fields,
  };
}

function partialKeyOf(custom: Entry, components: FluxDocument['components']): string[] {
  const className = custom.get('className').text();
  if (className !== PARTIAL_KEY_CLASS) {
    throw custom.error(
      `is the Java class ${className}. Only ${PARTIAL_KEY_CLASS} is built in: use DIRECT, or a TypeScript topology with customGrouping`,
    );
  }
  const args = custom.having(['className', 'constructorArgs']).get('constructorArgs');
  const [fields, ...extra] = args.list();
  if (fields === undefined) return [];
  if (extra.length > 0 || !isRecord(fields.value))
    throw args.error(`must be one ref to a component of ${FIELDS_CLASS}`);
  return fieldsOf(components.get(oneOf(fields.get('ref'), components)) as Entry);
}

function oneOf(entry: Entry, known: Names): string {
  const name = entry.text();
  if (known.has(name)) return name;
  throw entry.error(
    `is ${JSON.stringify(name)}, which is unknown. ${known.size > 0 ? suggest(name, [...known.keys()]) : ''}`.trim(),
  );
}
