// The two ways in which a coordinator comes by other workers.

import { randomBytes } from 'node:crypto';
import { serialize } from 'node:v8';
import { copyParams } from '../../base/params.js';
import type { Address, Logger } from '../../base/settings.js';
import { formatAddress } from '../../link/socket-address.js';
import type { Run } from '../../task/runtime.js';
import { describeGraph } from '../../topology/describe.js';
import { HOST_PROCESS } from '../../topology/plan.js';
import { Cgroups } from './cgroups.js';
import { Cluster, type Staffing } from './cluster.js';
import { Processes } from './processes.js';
import { newIdentity } from './protocol.js';

/** Listens for the run's other processes. */
export async function openCluster(run: Run, logger: Logger): Promise<Cluster> {
  const { params, peers } = run.settings;
  copyParams(params, serialize, 'cannot be sent to another process. Pass plain data, with no shared memory');
  const cluster = peers === null ? await hostOfWorkers(run, logger) : firstOfPeers(run, peers, logger);
  await cluster.listen();
  return cluster;
}

async function hostOfWorkers({ graph, settings }: Run, logger: Logger): Promise<Cluster> {
  const description = describeGraph(graph);
  const identity = newIdentity(description, HOST_PROCESS);
  const transport = { ...settings.transport, secret: randomBytes(32).toString('hex') };
  const processes = new Processes(
    description,
    await Cgroups.open(settings.limits),
    (worker) => ({ identity: worker, transport, host: { ...identity, port: cluster.sockets.port } }),
    (worker, message) => cluster.lose(worker, message),
  );
  const cluster: Cluster = new Cluster(identity, { ...settings, transport }, logger, processes);
  return cluster;
}

function firstOfPeers({ graph, settings }: Run, peers: readonly Address[], logger: Logger): Cluster {
  const nameOf = (worker: number) => `Worker ${worker} (${formatAddress(peers[worker].host, peers[worker].port)})`;
  const staffing: Staffing = {
    summon: (worker) => logger.warn({ worker }, `${nameOf(worker)} is away. Its tasks wait for it to join again.`),
    admits: () => true,
    explainLoss: async (worker, reason) => `${nameOf(worker)} was lost: ${reason}`,
    dismiss: async () => {},
    dismissAll: async () => {},
  };
  const identity = newIdentity(describeGraph(graph), 0, peers.length);
  return new Cluster(identity, settings, logger, staffing);
}
