import { type PortableError, packError, unpackError } from '../base/portable-error.js';
import type { Member } from '../control/crew.js';
import type { Report } from '../task/runtime.js';

export interface Answer {
  readonly type: 'answer';
  readonly id: number;
  readonly value?: unknown;
  readonly error?: PortableError;
}

/** The questions that one side of a port or a connection has put to the other. */
export class Questions {
  private readonly open = new Map<number, PromiseWithResolvers<unknown>>();
  private lastId = 0;

  ask(post: (id: number) => void): Promise<unknown> {
    const answer = Promise.withResolvers<unknown>();
    this.open.set(++this.lastId, answer);
    post(this.lastId);
    return answer.promise;
  }

  hear({ id, value, error }: Answer): void {
    const answer = this.open.get(id);
    this.open.delete(id);
    if (error) answer?.reject(unpackError(error));
    else answer?.resolve(value);
  }
}

export function answer(id: number, work: Promise<unknown>, post: (answer: Answer) => void): void {
  work.then(
    (value) => post({ type: 'answer', id, value }),
    (error) => post({ type: 'answer', id, error: packError(error) }),
  );
}

export type MemberMethod = keyof Member;
export type MemberCall = (method: MemberMethod, args: readonly unknown[]) => Promise<unknown>;

const METHODS: Readonly<Record<MemberMethod, true>> = {
  open: true,
  setActive: true,
  settle: true,
  tick: true,
  finish: true,
  relink: true,
  failLost: true,
  survey: true,
  prepare: true,
  change: true,
  close: true,
  dismiss: true,
};

/** A member whose every method is `call`. */
export function proxyMember<End>(call: MemberCall): Member<End> {
  const methods = Object.keys(METHODS) as MemberMethod[];
  return Object.fromEntries(
    methods.map((method) => [method, (...args: unknown[]) => call(method, args)]),
  ) as unknown as Member<End>;
}

export function invoke(
  target: Partial<Record<MemberMethod, unknown>>,
  method: MemberMethod,
  args: readonly unknown[],
): Promise<unknown> {
  return Reflect.apply(target[method] as () => Promise<unknown>, target, args);
}

/** A report as it travels: its `cause` is a `PortableError`. */
export function packReport(report: Report): Report {
  return 'cause' in report ? { ...report, cause: packError(report.cause) } : report;
}

export function unpackReport(report: Report): Report {
  return 'cause' in report ? { ...report, cause: unpackError(report.cause as PortableError) } : report;
}
