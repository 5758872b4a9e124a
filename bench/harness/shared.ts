// What is too slow to start for each case, such as a cluster.

const releases: (() => Promise<void>)[] = [];

/** Gives the way to get it. It is opened on first use, and lasts until `releaseShared`. */
export function shared<Thing>(
  open: () => Promise<Thing>,
  close?: (thing: Thing) => Promise<void>,
): () => Promise<Thing> {
  let opening: Promise<Thing> | undefined;
  return () => {
    opening ??= open().then((thing) => {
      releases.push(async () => {
        opening = undefined;
        await close?.(thing);
      });
      return thing;
    });
    return opening;
  };
}

export async function releaseShared(): Promise<void> {
  for (const release of releases.splice(0).reverse()) await release();
}
