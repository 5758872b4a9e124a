// The objects behind the interfaces of streams.ts. They check nothing, so that every refusal comes from `start`.

import type { Fields } from '../codec/fields.js';
import {
  DEAD_LETTERS,
  DEFAULT_STREAM,
  type DeclaredComponent,
  type DeclaredStream,
  type DeclaredSubscription,
  STREAM,
  SUBSCRIPTION,
} from './declaration.js';
import type { Grouping } from './graph.js';
import type { BoltHandle, Component, Named, SpoutHandle, Stream, Subscription } from './streams.js';

function subscription<T>(record: DeclaredSubscription): Subscription<T> & { [SUBSCRIPTION]: DeclaredSubscription } {
  return {
    [SUBSCRIPTION]: record,
    as: (from) => subscription({ ...record, tags: [...record.tags, from] }),
  };
}

function streamHandle<T>(stream: DeclaredStream): Stream<T> & { [STREAM]: DeclaredStream } {
  const grouping =
    (kind: Grouping['kind']) =>
    (...given: unknown[]) =>
      subscription<T>({ stream, kind, given, tags: [] });
  return {
    [STREAM]: stream,
    shuffleGrouping: grouping('shuffle'),
    localOrShuffleGrouping: grouping('localOrShuffle'),
    fieldsGrouping: grouping('fields'),
    partialKeyGrouping: grouping('partialKey'),
    allGrouping: grouping('all'),
    globalGrouping: grouping('global'),
    noneGrouping: grouping('none'),
    directGrouping: grouping('direct'),
    customGrouping: grouping('custom'),
  };
}

function componentHandle<F extends Fields, S extends Named>(component: DeclaredComponent): Component<F, S> {
  return {
    ...streamHandle({ component, name: DEFAULT_STREAM }),
    id: component.id as string,
    stream: (name) => streamHandle({ component, name }),
  };
}

export function spoutHandle<F extends Fields, S extends Named, R = never>(
  component: DeclaredComponent,
): SpoutHandle<F, S, R> {
  return { ...componentHandle<F, S>(component), deadLetters: streamHandle({ component, name: DEAD_LETTERS }) };
}

export function boltHandle<I, F extends Fields, S extends Named>(component: DeclaredComponent): BoltHandle<I, F, S> {
  return { ...componentHandle<F, S>(component), addInput: (...inputs) => void component.addedInputs.push(...inputs) };
}
