import { AckedPrefix } from '../base/acked-prefix.js';
import type { SpoutContext } from '../index.js';
import type { Position, SourceBlock } from './share-reader.js';
import { CHANGED, cannotRead, type Source } from './sources.js';

/** Where a task begins: after what the task before it had had acked. Throws if that place is in another text now. */
export function restoredPosition({ restored }: SpoutContext, sources: readonly Source[]): Position {
  if (typeof restored !== 'string') return { fileIndex: 0, offset: 0 };
  const [fileIndex, offset, inode] = restored.split(':').map(Number);
  const source = sources[fileIndex];
  const isIntact = source.kind !== 'splittable' || (source.inode === inode && offset <= source.sizeBytes + 1);
  if (!isIntact) throw cannotRead('FATAL', source.path, new Error(CHANGED));
  return { fileIndex, offset };
}

/** Notes the position of the oldest line that is not acked. It is a string, because an object would be cloned. */
export class Checkpoints {
  private readonly prefix = new AckedPrefix();
  /** The files from that line's on. */
  private readonly files: Pick<SourceBlock, 'source' | 'origin'>[] = [];

  constructor(private readonly context: SpoutContext) {
    if (context.restored !== undefined) context.checkpoint(context.restored);
  }

  /** Before the first line of each file. */
  enter({ source, origin }: SourceBlock): void {
    this.files.push({ source, origin });
  }

  sent(id: number): void {
    this.prefix.add(id);
  }

  ack(id: number): void {
    if (!this.prefix.ack(id)) return;
    const { files } = this;
    const { end } = this.prefix;
    while (files.length > 1 && files[1].origin <= end) files.shift();
    const [{ source, origin }] = files;
    this.context.checkpoint(`${source.index}:${end - origin}:${source.inode}`);
  }
}
