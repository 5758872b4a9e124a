// The messages of Storm's Thrift service:
//
//   service DistributedRPC {
//     string execute(1: string functionName, 2: string funcArgs) throws (1: DRPCExecutionException e)
//   }
//   exception DRPCExecutionException { 1: required string msg, 2: optional DRPCExceptionType type }

import { DrpcError, EXCEPTION_TYPES } from './errors.js';
import type { Outcome } from './service.js';
import { textOf } from './text.js';
import { type FrameReader, Kind, LENGTH_BYTES, Type, VERSION_1 } from './thrift-wire.js';

export interface ThriftCall {
  readonly method: string;
  readonly sequence: number;
  name: string;
  args: string;
  /** Set if one of those two is not text. */
  refusal: DrpcError | null;
}

/** In Thrift's own TApplicationException. */
const UNKNOWN_METHOD = 1;
const FIELD_HEAD_BYTES = 3;
/** Up to here a loop is quicker than a native call. */
const SHORT_STRING_BYTES = 12;

/** Throws if the frame is malformed. */
export function readCall(frame: FrameReader): ThriftCall {
  const first = frame.int32();
  // An old client begins with the method, and has no version.
  const method = readString(frame, first < 0 ? frame.int32() : first);
  const head = first < 0 ? first : VERSION_1 | frame.byte();
  if (head !== (VERSION_1 | Kind.call)) throw new Error('The message is not a call');
  const call: ThriftCall = { method, sequence: frame.int32(), name: '', args: '', refusal: null };
  for (let type = frame.byte(); type !== Type.stop; type = frame.byte()) {
    const id = frame.int16();
    try {
      if (type === Type.string && id === 1) call.name = readString(frame, frame.int32());
      else if (type === Type.string && id === 2) call.args = readString(frame, frame.int32());
      else frame.skip(type);
    } catch (error) {
      if (!(error instanceof DrpcError)) throw error;
      call.refusal = error;
    }
  }
  return call;
}

export function outcomeFrame(call: ThriftCall, outcome: Outcome): Buffer {
  if (typeof outcome === 'string') return resultFrame(call, outcome);
  const exception = exceptionStruct(outcome.message, EXCEPTION_TYPES[outcome.type].number);
  return frameOf(call, Kind.reply, fieldHead(Type.struct, 1), exception, Buffer.of(Type.stop));
}

export function unknownMethodFrame(call: ThriftCall): Buffer {
  return frameOf(call, Kind.exception, exceptionStruct('The one method is execute', UNKNOWN_METHOD));
}

function readString(frame: FrameReader, byteLength: number): string {
  const { bytes } = frame;
  const start = frame.take(byteLength);
  if (byteLength > SHORT_STRING_BYTES) return textOf(bytes.subarray(start, frame.at));
  let text = '';
  for (let at = start; at < frame.at; at++) {
    if (bytes[at] >= 0x80) return textOf(bytes.subarray(start, frame.at));
    text += String.fromCharCode(bytes[at]);
  }
  return text;
}

/** Every result begins so, but for the frame's length and the sequence. */
const RESULT_HEAD = frameOf({ method: 'execute', sequence: 0 }, Kind.reply, fieldHead(Type.string, 0));
const SEQUENCE_AT = RESULT_HEAD.length - FIELD_HEAD_BYTES - 4;

function resultFrame({ sequence }: ThriftCall, result: string): Buffer {
  const resultBytes = Buffer.byteLength(result);
  const frame = Buffer.allocUnsafe(RESULT_HEAD.length + LENGTH_BYTES + resultBytes + 1);
  frame.set(RESULT_HEAD);
  frame.writeInt32BE(frame.length - LENGTH_BYTES, 0);
  frame.writeInt32BE(sequence, SEQUENCE_AT);
  frame.write(result, frame.writeInt32BE(resultBytes, RESULT_HEAD.length));
  frame[frame.length - 1] = Type.stop;
  return frame;
}

/** Storm's exception and Thrift's own have the same fields. */
function exceptionStruct(message: string, type: number): Buffer {
  const text = sized(Buffer.from(message));
  return Buffer.concat([fieldHead(Type.string, 1), text, fieldHead(Type.int32, 2), int32(type), Buffer.of(Type.stop)]);
}

function frameOf({ method, sequence }: Pick<ThriftCall, 'method' | 'sequence'>, kind: Kind, ...body: Buffer[]): Buffer {
  return sized(Buffer.concat([int32(VERSION_1 | kind), sized(Buffer.from(method)), int32(sequence), ...body]));
}

function fieldHead(type: Type, id: number): Buffer {
  return Buffer.of(type, 0, id);
}

function sized(bytes: Buffer): Buffer {
  return Buffer.concat([int32(bytes.length), bytes]);
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}
