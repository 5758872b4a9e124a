export function makeRing(addon, { capacity = 4096, follows = [[]] } = {}) {
  const memory = new Uint8Array(new SharedArrayBuffer(addon.ringMemoryBytes(capacity, follows.length)));
  addon.formatRing(memory, capacity, follows);
  return memory;
}

/** Publishes an empty record. False if the ring is full. */
export function send(writer) {
  const claimed = writer.tryClaim(0, 0) >= 0;
  writer.publish();
  return claimed;
}

/** Reads and releases all that is there, and returns the payloads' offsets. */
export function drain(reader) {
  const offsets = [];
  for (let offset = reader.tryNext(); offset >= 0; offset = reader.tryNext()) offsets.push(offset);
  reader.release();
  return offsets;
}

/** Calls `step` whenever `end` may be ready, and parks in between. Resolves once it returns true. */
export async function whenever(addon, end, step) {
  let wake;
  const waiter = new addon.Waiter(() => wake());
  waiter.watch(end);
  while (!step()) {
    if (waiter.tryPark())
      await new Promise((resolve) => {
        wake = resolve;
      });
  }
  waiter.close();
}
