// What executors pass to each other, by way of the coordinator, between one epoch and the next.

import { keeperOfRelays } from '../ack/owners.js';
import type { PackedRelays } from '../ack/relays.js';
import type { Errand } from '../ack/tracker.js';
import type { Router } from '../routing/router.js';
import { type BoltParcel, packBolt, unpackBolt } from '../task/bolt-parcel.js';
import type { BoltTask } from '../task/bolt-task.js';
import { Manifest } from '../task/manifest.js';
import type { Plan } from '../topology/plan.js';
import type { Executor } from './executor.js';

/** `to` is an executor. */
export type Parcel = { readonly to: number } & (
  | { readonly maker: number; readonly relays: PackedRelays }
  | { readonly bolt: BoltParcel }
  | { readonly errands: readonly Errand[] }
);

/** `inspected` has a manifest for each bolt. */
export function packParcels(executor: Executor, next: Plan, inspected: readonly Manifest[]): Parcel[] {
  const { relayTables, tracker } = executor;
  const ofBolts = inspected
    .flatMap((earlier) => {
      const manifest = earlier.isCurrent ? earlier : new Manifest(earlier.task, next);
      manifest.checkInputs();
      return packBolt(manifest, next);
    })
    .map((bolt) => ({ to: next.tasks[bolt.task - 1].executor, bolt }));
  const ofRelays = relayTables.pack(next).map((packed) => ({ to: keeperOfRelays(next, packed.maker), ...packed }));
  if (next.staffed.includes(executor.executor)) return [...ofRelays, ...ofBolts];
  const errands = tracker.takeErrands();
  tracker.keepBack();
  return [...ofRelays, ...ofBolts, { to: next.staffed[0], errands }];
}

/** Relays go first, since the rest may have notices for them. */
export function unpackParcels(executor: Executor, parcels: readonly Parcel[]): void {
  const { relayTables, tracker, graph } = executor;
  const router = executor.router as Router;
  const bolts = new Map(executor.bolts.map((bolt) => [bolt.id, bolt]));
  for (const parcel of parcels) if ('relays' in parcel) relayTables.unpack(parcel.maker, parcel.relays, graph);
  for (const parcel of parcels) {
    if ('errands' in parcel) tracker.run(parcel.errands);
    else if ('bolt' in parcel)
      unpackBolt(bolts.get(parcel.bolt.task) as BoltTask, parcel.bolt, (edge, sender) => router.originOf(edge, sender));
  }
}
