// Thrift's framed binary protocol, written out here so that the server is not tested against its own code.

export const [CALL, REPLY, EXCEPTION] = [1, 2, 3];
const [STOP, I32, STRING, STRUCT] = [0, 8, 11, 12];

export function int32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

export const sized = (bytes) => Buffer.concat([int32(bytes.length), bytes]);

/** `fields` is by id, and each is a string, its bytes, a number or such an object. */
function struct(fields) {
  const parts = Object.entries(fields).flatMap(([id, value]) => {
    const head = (type) => Buffer.of(type, 0, Number(id));
    if (typeof value === 'string' || Buffer.isBuffer(value)) return [head(STRING), sized(Buffer.from(value))];
    return typeof value === 'number' ? [head(I32), int32(value)] : [head(STRUCT), struct(value)];
  });
  return Buffer.concat([...parts, Buffer.of(STOP)]);
}

export function frame(type, method, sequence, fields) {
  const head = [Buffer.of(0x80, 1, 0, type), sized(Buffer.from(method)), int32(sequence)];
  return sized(Buffer.concat([...head, struct(fields)]));
}

export const execute = (sequence, name, args) => frame(CALL, 'execute', sequence, { 1: name, 2: args });
export const result = (sequence, text) => frame(REPLY, 'execute', sequence, { 0: text });
