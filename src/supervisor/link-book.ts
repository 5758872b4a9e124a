const LINK_MASK = 2 ** 31 - 1;

/** Numbers the links between executors, and knows which are the present ones. */
export class LinkBook {
  private readonly links = new Map<string, { readonly link: number; readonly between: readonly [number, number] }>();
  /** A peer may still hold connections from a run before this one. */
  private lastLink = Math.floor(Math.random() * LINK_MASK);

  /** It replaces any before it between these two. */
  add(first: number, second: number): number {
    this.lastLink = (this.lastLink + 1) & LINK_MASK;
    this.links.set([first, second].sort().join(), { link: this.lastLink, between: [first, second] });
    return this.lastLink;
  }

  executorsOf(link: number): readonly [number, number] | undefined {
    return [...this.links.values()].find((known) => known.link === link)?.between;
  }

  keepOnly(executors: readonly number[]): void {
    for (const [key, { between }] of this.links)
      if (!between.every((executor) => executors.includes(executor))) this.links.delete(key);
  }
}
