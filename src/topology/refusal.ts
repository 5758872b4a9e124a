// The wording that every refusal of a topology shares.

import { WaterspoutError } from '../base/errors.js';
import { DEFAULT_STREAM } from './declaration.js';
import type { Port, StreamNode } from './graph.js';

export function invalid(message: string): WaterspoutError {
  return new WaterspoutError('INVALID_TOPOLOGY', message);
}

/** Such as `bolt "split"`. */
export function nameOf({
  kind,
  id,
  port,
}: {
  readonly kind: string;
  readonly id: string;
  readonly port?: Port | null;
}): string {
  return `${port?.kind ?? kind} ${JSON.stringify(port?.kind === 'rpc' ? port.name : id)}`;
}

/** Such as `stream "late" of bolt "join"`. A default stream goes by its component's name. */
export function nameOfStream({ component, name }: StreamNode): string {
  return name === DEFAULT_STREAM ? nameOf(component) : `stream ${JSON.stringify(name)} of ${nameOf(component)}`;
}
