import type { SpoutContext } from '../index.js';
import { AckedPrefix } from './acked-prefix.js';
import { type FileStart, type Handover, handoverOf, placeOf } from './resumption.js';
import type { SourceBlock } from './share-reader.js';
import type { Source } from './sources.js';

/** Notes the place of the oldest line that is not acked. */
export class Checkpoints {
  private readonly prefix = new AckedPrefix();
  /** From that line's on. */
  private readonly files: FileStart[];

  constructor(
    private readonly context: SpoutContext,
    private readonly sources: readonly Source[],
  ) {
    const { ids = [], files = [] } = handoverOf(context)?.pending ?? {};
    this.files = [...files];
    for (const id of ids) this.prefix.add(id);
  }

  get pending(): Handover['pending'] {
    return { ids: this.prefix.pending, files: this.files };
  }

  /** Before the first line of each file. */
  enter({ source, origin }: SourceBlock): void {
    if (this.files.at(-1)?.fileIndex !== source.index) this.files.push({ fileIndex: source.index, origin });
  }

  sent(id: number): void {
    this.prefix.add(id);
  }

  ack(id: number): void {
    if (!this.prefix.ack(id)) return;
    const { files } = this;
    const { end } = this.prefix;
    while (files.length > 1 && files[1].origin <= end) files.shift();
    const [{ fileIndex, origin }] = files;
    this.context.checkpoint(placeOf({ source: this.sources[fileIndex], origin }, end));
  }
}
