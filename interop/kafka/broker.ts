// A real Apache Kafka broker in KRaft mode, on loopback.

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { Jvm } from './jvm.js';
import { ACCOUNT } from './security.js';

export const HOST = '127.0.0.1';
const FIRST_ID = 1;

export type Properties = Readonly<Record<string, string | number | boolean>>;

export interface Ports {
  readonly plain: number;
  readonly secure: number;
  readonly controller: number;
}

/** For one machine, and for groups that form and fail quickly. None touches the path of a record. */
const BRISK: Properties = {
  'offsets.topic.num.partitions': 1,
  'offsets.topic.replication.factor': 1,
  'transaction.state.log.num.partitions': 1,
  'transaction.state.log.replication.factor': 1,
  'transaction.state.log.min.isr': 1,
  'group.initial.rebalance.delay.ms': 0,
  'group.min.session.timeout.ms': 500,
  'broker.heartbeat.interval.ms': 300,
  'broker.session.timeout.ms': 5000,
  'log.segment.delete.delay.ms': 0,
  'log.cleaner.backoff.ms': 200,
  'log.cleaner.dedupe.buffer.size': 2 ** 22,
};

export async function freePorts(): Promise<Ports> {
  const servers = [0, 1, 2].map(() => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const [plain, secure, controller] = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return { plain, secure, controller };
}

/** The first of a cluster is also its controller. */
export class Broker {
  readonly address: string;
  private readonly file: string;
  private jvm: Jvm | null = null;

  /** `security` gives it a listener with TLS and SASL. */
  constructor(
    id: number,
    readonly ports: Ports,
    folder: string,
    private readonly jvmFlags: readonly string[],
    security: Properties | null,
  ) {
    this.address = `${HOST}:${ports.plain}`;
    const advertised = [`PLAINTEXT://${this.address}`, ...(security ? [`SASL_SSL://${HOST}:${ports.secure}`] : [])];
    const controlling = id === FIRST_ID ? [`CONTROLLER://${HOST}:${ports.controller}`] : [];
    const properties = {
      'node.id': id,
      'process.roles': id === FIRST_ID ? 'broker,controller' : 'broker',
      'controller.quorum.voters': `${FIRST_ID}@${HOST}:${ports.controller}`,
      'controller.listener.names': 'CONTROLLER',
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL',
      listeners: [...advertised, ...controlling].join(),
      'advertised.listeners': advertised.join(),
      'log.dirs': join(folder, `broker-${id}`),
      ...BRISK,
      ...security,
    };
    this.file = join(folder, `broker-${id}.properties`);
    const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}\n`);
    writeFileSync(this.file, lines.join(''));
  }

  /** Also after `stop`, with the same data and ports. */
  async start(): Promise<void> {
    const users = [256, 512].map((bits) => `SCRAM-SHA-${bits}=[name=${ACCOUNT.username},password=${ACCOUNT.password}]`);
    const jvm = await Jvm.start('Broker', [this.file, ...users], this.jvmFlags);
    this.jvm = jvm;
    const ready = new Promise<void>((resolve) => jvm.lines.on('line', (line) => line === 'ready' && resolve()));
    const failure = await Promise.race([ready, jvm.exited]);
    if (failure) throw failure;
  }

  /** As a crash would. */
  async stop(): Promise<void> {
    await this.jvm?.stop();
  }
}
