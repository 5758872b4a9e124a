// What a `Topology` records, unchecked. It is plain data under registered symbols, because a bundler or a loader
// can give the topology's module a copy of this package other than the one that runs it.

import type { Grouping } from './graph.js';

export const TOPOLOGY: unique symbol = Symbol.for('waterspout.topology');
export const STREAM: unique symbol = Symbol.for('waterspout.stream');
export const SUBSCRIPTION: unique symbol = Symbol.for('waterspout.subscription');

export const DEFAULT_STREAM = 'default';
export const DEAD_LETTERS = 'deadLetters';

export interface DeclaredTopology {
  readonly name: unknown;
  readonly module: unknown;
  readonly defaults: unknown;
  readonly components: DeclaredComponent[];
}

export interface DeclaredComponent {
  readonly kind: 'spout' | 'bolt';
  readonly id: unknown;
  readonly definition: unknown;
  readonly addedInputs: unknown[];
  /** For an output or an RPC, `definition` is the stream that it reads. */
  readonly port?:
    | { readonly kind: 'input' | 'output' }
    | { readonly kind: 'rpc'; readonly name: unknown; readonly request: unknown };
}

export interface DeclaredStream {
  readonly component: DeclaredComponent;
  readonly name: unknown;
}

export interface DeclaredSubscription {
  readonly stream: DeclaredStream;
  readonly kind: Grouping['kind'];
  /** What the grouping's method was called with. */
  readonly given: readonly unknown[];
  /** One for each call of `as`. */
  readonly tags: readonly unknown[];
}

interface Brands {
  [TOPOLOGY]: DeclaredTopology;
  [STREAM]: DeclaredStream;
  [SUBSCRIPTION]: DeclaredSubscription;
}

/** What `value` recorded under a brand, if it is that kind of thing. */
export function declared<Brand extends keyof Brands>(value: unknown, brand: Brand): Brands[Brand] | undefined {
  return (value as Partial<Brands> | null | undefined)?.[brand];
}
