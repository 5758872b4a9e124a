import { MsgpackSerializer } from '../../../src/storm/wire/msgpack-serializer.js';
import { multilangTarget } from '../multilang.js';

const TOKENS = [
  '\x91',
  '\x81\xa1k',
  '\x81',
  '\xdc\x10\0',
  '\xdd\0\x01\0\0',
  '\xde\0\x01',
  '\xdf',
  '\xdb',
  '\xc6',
  '\xc1',
];
const REFUSALS = /^the MessagePack type|^one message is longer than|levels of nesting$/;

export default multilangTarget(() => new MsgpackSerializer(), REFUSALS, TOKENS);
