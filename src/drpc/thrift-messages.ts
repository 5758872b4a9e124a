// The messages of Storm's Thrift service, in the binary protocol:
//
//   service DistributedRPC {
//     string execute(1: string functionName, 2: string funcArgs) throws (1: DRPCExecutionException e)
//   }
//   exception DRPCExecutionException { 1: required string msg, 2: optional DRPCExceptionType type }

import thrift, { type TProtocol, type TTransport } from 'thrift';
import { DrpcError, EXCEPTION_TYPES } from './errors.js';

const { TBinaryProtocol, TFramedTransport, Thrift } = thrift;
const { MessageType, TApplicationExceptionType, Type } = Thrift;

export interface ThriftCall {
  readonly method: string;
  readonly sequence: number;
  /** By field id. */
  readonly strings: ReadonlyMap<number, string>;
}

type TFrame = TTransport & { borrow(): { writeIndex: number } };
type Receive = (chunk: Buffer) => void;
/** The package's types lack the limit. */
type Receiver = (onFrame: (frame: TFrame) => void, sequence: 0, maxBytes: number) => Receive;

const FRAME_HEADER_BYTES = 4;

/** Returns what takes a connection's bytes. That throws at a frame that is malformed, or says that it is too long. */
export function callReader(maxFrameBytes: number, onCall: (call: ThriftCall, byteLength: number) => void): Receive {
  const onFrame = (frame: TFrame) =>
    onCall(readCall(new TBinaryProtocol(frame)), FRAME_HEADER_BYTES + frame.borrow().writeIndex);
  return (TFramedTransport.receiver as unknown as Receiver)(onFrame, 0, maxFrameBytes);
}

export function resultFrame(call: ThriftCall, result: string | DrpcError): Buffer {
  return frameOf(call, MessageType.REPLY, (output) => {
    if (result instanceof DrpcError) {
      output.writeFieldBegin('e', Type.STRUCT, 1);
      writeException(output, result.message, EXCEPTION_TYPES[result.type].number);
    } else {
      output.writeFieldBegin('success', Type.STRING, 0);
      output.writeString(result);
    }
    output.writeFieldStop();
  });
}

export function unknownMethodFrame(call: ThriftCall): Buffer {
  return frameOf(call, MessageType.EXCEPTION, (output) =>
    writeException(output, 'The one method is execute', TApplicationExceptionType.UNKNOWN_METHOD),
  );
}

/** Storm's exception and Thrift's own have the same fields. */
function writeException(output: TProtocol, message: string, type: number): void {
  output.writeFieldBegin('msg', Type.STRING, 1);
  output.writeString(message);
  output.writeFieldBegin('type', Type.I32, 2);
  output.writeI32(type);
  output.writeFieldStop();
}

function readCall(input: TProtocol): ThriftCall {
  const { fname, mtype, rseqid } = input.readMessageBegin();
  if (mtype !== MessageType.CALL) throw new Error('The message is not a call');
  const strings = new Map<number, string>();
  for (let field = input.readFieldBegin(); field.ftype !== Type.STOP; field = input.readFieldBegin()) {
    if (field.ftype === Type.STRING) strings.set(field.fid, input.readString());
    else input.skip(field.ftype);
  }
  return { method: String(fname), sequence: rseqid, strings };
}

function frameOf({ method, sequence }: ThriftCall, type: number, writeBody: (output: TProtocol) => void): Buffer {
  let frame!: Buffer;
  const output = new TBinaryProtocol(
    new TFramedTransport(undefined, (flushed) => {
      frame = flushed as Buffer;
    }),
  );
  output.writeMessageBegin(method, type, sequence);
  writeBody(output);
  output.writeMessageEnd();
  output.flush();
  return frame;
}
