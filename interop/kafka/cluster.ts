import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIGHT_JVM } from '../maven.js';
import { Broker, freePorts } from './broker.js';
import { JavaClient } from './client.js';
import { makeSecurity } from './security.js';

export interface ClusterOptions {
  /** Adds a listener with TLS and SASL. */
  readonly isSecure?: boolean;
  readonly jvmFlags?: readonly string[];
}

/** Brokers with their data in a temporary folder, and a Java client of them. */
export class KafkaCluster {
  readonly brokers: Broker[] = [];
  client!: JavaClient;
  /** What the secure listener shows. */
  certificate = '';
  private readonly folder = mkdtempSync(join(tmpdir(), 'waterspout-kafka-'));

  private constructor(private readonly jvmFlags: readonly string[]) {}

  get address(): string {
    return this.brokers[0].address;
  }

  /** With one broker. */
  static async start({ isSecure = false, jvmFlags = LIGHT_JVM }: ClusterOptions = {}): Promise<KafkaCluster> {
    const cluster = new KafkaCluster(jvmFlags);
    try {
      const security = isSecure ? await makeSecurity(cluster.folder) : null;
      cluster.certificate = security?.certificate ?? '';
      const broker = new Broker(1, await freePorts(), cluster.folder, jvmFlags, security?.properties ?? null);
      cluster.brokers.push(broker);
      await broker.start();
      cluster.client = await JavaClient.start(broker.address, jvmFlags);
    } catch (error) {
      await cluster.stop();
      throw error;
    }
    return cluster;
  }

  async addBroker(): Promise<Broker> {
    const ports = { ...(await freePorts()), controller: this.brokers[0].ports.controller };
    const broker = new Broker(this.brokers.length + 1, ports, this.folder, this.jvmFlags, null);
    this.brokers.push(broker);
    await broker.start();
    return broker;
  }

  async stop(): Promise<void> {
    await Promise.all([this.client?.stop(), ...this.brokers.map((broker) => broker.stop())]);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
