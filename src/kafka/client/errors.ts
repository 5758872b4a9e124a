import { ProtocolError, protocolErrors, protocolErrorsCodesById } from '@platformatic/kafka';
import { messageOf } from '../../base/preview.js';

/** It keeps nothing of the library's errors but their words, since they hold whole requests and responses. */
export class KafkaError extends Error {
  override readonly name = 'KafkaError';

  /** `code` is the protocol's name for the error, if it has one. */
  constructor(
    readonly code: string,
    message: string,
    readonly isRetriable = false,
  ) {
    super(message);
  }
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof KafkaError ? error.code : undefined;
}

export function isRetriable(error: unknown): error is KafkaError {
  return error instanceof KafkaError && error.isRetriable;
}

export function placeOf({ topic, index }: { readonly topic: string; readonly index: number }): string {
  return `partition ${index} of "${topic}"`;
}

/** `request` completes "Kafka refused to". */
export function refusal(errorCode: number, request: string, detail?: string | null): KafkaError {
  const known = protocolErrors[protocolErrorsCodesById[errorCode]] ?? { id: `error ${errorCode}`, message: 'Unknown' };
  return new KafkaError(
    known.id,
    `Kafka refused to ${request}: ${known.id} (${detail || known.message})`,
    known.canRetry,
  );
}

export function check(errorCode: number, request: string): void {
  if (errorCode !== 0) throw refusal(errorCode, request);
}

/** Worth another try, unless the broker itself said no, as it does to a wrong password. */
export function connectionError(broker: string, thrown: unknown): KafkaError {
  const chain = chainOf(thrown);
  const said = chain.find((error) => error instanceof ProtocolError);
  if (said) return refusal(said.apiCode, `let us in at ${broker}`, said.serverErrorMessage);
  const deepest = chain.at(-1);
  if (deepest instanceof KafkaError) return deepest;
  return new KafkaError('UNREACHABLE', `Cannot reach Kafka at ${broker}: ${messageOf(deepest)}`, true);
}

/** From the outermost error to its deepest cause. */
function chainOf(error: unknown): unknown[] {
  const inner = error instanceof AggregateError ? error.errors[0] : (error as Error | null)?.cause;
  return inner ? [error, ...chainOf(inner)] : [error];
}
