// What the coordinator and a worker process say to each other over their control connection.

import { createHash, randomInt } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import type { Change } from '../../base/options.js';
import type { PortableError } from '../../base/portable-error.js';
import type { TransportSettings } from '../../base/settings.js';
import type { Death } from '../../control/crew.js';
import { openMessages } from '../../link/socket-messages.js';
import type { Connection, Identity } from '../../link/socket-types.js';
import type { Series } from '../../metrics/series.js';
import type { Report } from '../../task/runtime.js';
import type { GraphDescription } from '../../topology/describe.js';
import type { Charter } from '../charter.js';
import type { OutputMessage } from '../output-protocol.js';
import type { Answer, MemberMethod } from '../questions.js';

/** The `link` of a control connection's handshake. Links between executors have numbers from 0. */
export const CONTROL_LINK = -1;

/** Where each worker listens in its present life. */
export type Directory = ReadonlyMap<number, { readonly port: number; readonly incarnation: number }>;

export interface Brief {
  readonly type: 'brief';
  readonly charter: Charter;
  /** The board as the coordinator has it, so that counters go on from an earlier life's. */
  readonly cells: Float64Array;
}

/** `life` numbers the members that have been launched on a worker. */
export type ToWorker =
  | Brief
  | { readonly type: 'directory'; readonly directory: Directory }
  | {
      readonly type: 'launch';
      readonly life: number;
      readonly executor: number;
      readonly links: ReadonlyMap<number, number>;
    }
  | {
      readonly type: 'call';
      readonly id: number;
      readonly life: number;
      readonly method: MemberMethod;
      readonly args: readonly unknown[];
    }
  /** Asks for fresh figures, and so for a sign of life. */
  | { readonly type: 'sync'; readonly id: number }
  /** The same, and answered with a `Sighting`. */
  | { readonly type: 'look'; readonly id: number; readonly stacksOf: readonly number[] }
  /** A rebalance may lead to this. */
  | { readonly type: 'prepare'; readonly charter: Charter }
  /** It is done or called off. `cells` are those of the coordinator's board for the epoch that is in force. */
  | { readonly type: 'adopt'; readonly epoch: number; readonly cells: Float64Array }
  | { readonly type: 'started' }
  /** The coordinator's, by which the deadlines of calls are set. Only peers are told. */
  | { readonly type: 'time'; readonly wallMs: number }
  | { readonly type: 'over'; readonly error?: PortableError }
  | Answer;

export type ToCoordinator =
  | { readonly type: 'join'; readonly port: number; readonly threads: number }
  | { readonly type: 'report'; readonly life: number; readonly report: Report }
  | {
      readonly type: 'died';
      readonly life: number;
      readonly death: Omit<Death, 'cause'>;
      readonly cause?: PortableError;
    }
  | { readonly type: 'broken'; readonly link: number; readonly reason: string }
  /** `values` has a serial and a value for each series that is still in use. */
  | { readonly type: 'figures'; readonly epoch: number; readonly cells: Float64Array; readonly values: Float64Array }
  | { readonly type: 'series'; readonly serial: number; readonly series: Omit<Series, 'cell'> }
  | { readonly type: 'print'; readonly id: number; readonly output: OutputMessage }
  | { readonly type: 'stop'; readonly timeoutMs: number }
  | { readonly type: 'setActive'; readonly id: number; readonly isActive: boolean }
  | { readonly type: 'rebalance'; readonly id: number; readonly change: Change; readonly timeoutMs: number }
  | { readonly type: 'observe'; readonly id: number; readonly stacksOf: readonly number[] }
  | Answer;

export interface Conversation<Out> {
  send(message: Out): void;
  close(): Promise<void>;
}

/** Messages carry users' params, checkpoints and log fields, so they travel as structured clones. */
export function converse<In, Out>(
  connection: Connection,
  transport: TransportSettings,
  onMessage: (message: In) => void,
  onClose: (reason: string) => void,
): Conversation<Out> {
  let isOver = false;
  const end = (reason: string | null) => {
    if (!isOver) onClose(reason ?? 'it closed the connection');
    isOver = true;
  };
  const messages = openMessages(connection, transport, {
    onMessage(bytes) {
      if (isOver) return;
      try {
        onMessage(deserialize(bytes));
      } catch (error) {
        end(`it sent a message that could not be handled (${String(error)})`);
        void messages.close();
      }
    },
    onClose: end,
  });
  return {
    send: (message) => messages.send(serialize(message)),
    close() {
      isOver = true;
      return messages.close();
    },
  };
}

/** Peers must also agree on how many they are, so a fingerprint says that in words that a refusal can quote. */
export function newIdentity(description: GraphDescription, worker: number, peers: number | null = null): Identity {
  const hash = createHash('sha256').update(JSON.stringify(description)).digest('hex').slice(0, 32);
  const fingerprint = peers === null ? hash : `${hash} of ${peers} peers`;
  return { fingerprint, worker, incarnation: randomInt(1, 2 ** 48) };
}
