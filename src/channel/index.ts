export { Channel } from './channel.js';
export type { ChannelHandle, ChannelOptions } from './handle.js';
export type { Reader } from './reader.js';
export { type Address, type ChannelServer, connect, listen } from './sockets.js';
export type { Writer } from './writer.js';
