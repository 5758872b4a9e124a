import { AckedPrefix } from '../base/acked-prefix.js';
import type { SpoutContext } from '../index.js';
import type { Position, SourceBlock } from './share-reader.js';

/** Where a task begins: after what the task before it had had acked. */
export function restoredPosition({ restored }: SpoutContext): Position {
  const [fileIndex, offset] = typeof restored === 'string' ? restored.split(':').map(Number) : [0, 0];
  return { fileIndex, offset };
}

/** Notes the position of the oldest line that is not acked. It is a string, because an object would be cloned. */
export class Checkpoints {
  private readonly prefix = new AckedPrefix();
  /** The files from that line's on. */
  private readonly files: { readonly index: number; readonly origin: number }[] = [];

  constructor(private readonly context: SpoutContext) {
    if (context.restored !== undefined) context.checkpoint(context.restored);
  }

  /** Before the first line of each file. */
  enter({ source, origin }: SourceBlock): void {
    this.files.push({ index: source.index, origin });
  }

  sent(id: number): void {
    this.prefix.add(id);
  }

  ack(id: number): void {
    if (!this.prefix.ack(id)) return;
    const { files } = this;
    const { end } = this.prefix;
    while (files.length > 1 && files[1].origin <= end) files.shift();
    this.context.checkpoint(`${files[0].index}:${end - files[0].origin}`);
  }
}
