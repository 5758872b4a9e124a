// Where a task of a file spout begins, if it replaces another.

import type { SpoutContext } from '../index.js';
import type { Position, SourceBlock } from './share-reader.js';
import { CHANGED, cannotRead, type Source } from './sources.js';

/** A file, by its index, and where it begins among the ids. */
export interface FileStart {
  readonly fileIndex: number;
  readonly origin: number;
}

/** What `handOver` gives. After a death there is only a checkpoint, which is a place. */
export interface Handover {
  /** That of the next line, or undefined for the very start. */
  readonly place: string | undefined;
  /** Of that place's file, so that the ids go on rising even if earlier files have changed their sizes. */
  readonly origin?: number;
  /** With checkpoints: the ids that are not acked, and the files from the oldest one's on. */
  readonly pending?: { readonly ids: readonly number[]; readonly files: readonly FileStart[] } | undefined;
}

/** A place is a string, because a checkpoint that is an object would be cloned. */
export function placeOf({ source, origin }: Pick<SourceBlock, 'source' | 'origin'>, id: number): string {
  return `${source.index}:${Math.max(0, id - origin)}:${source.inode}`;
}

export const placeAfter = (files: number): string => `${files}:0:0`;

export function handoverOf({ restored }: SpoutContext): Handover | undefined {
  return typeof restored === 'object' ? (restored as Handover) : undefined;
}

/** Its file's index, its offset and that file's inode. Empty at the very start. */
function restoredPlace(context: SpoutContext): number[] {
  const handover = handoverOf(context);
  const place = handover ? handover.place : (context.restored as string | undefined);
  return place?.split(':').map(Number) ?? [];
}

export const filesDone = (context: SpoutContext): number => restoredPlace(context)[0] ?? 0;

/** Throws if that place is in another text now. */
export function restoredPosition(context: SpoutContext, sources: readonly Source[]): Position {
  const [fileIndex, offset, inode] = restoredPlace(context);
  const source = sources[fileIndex];
  if (source === undefined) return { fileIndex: fileIndex ?? 0, offset: 0 };
  const isIntact = source.kind !== 'splittable' || (source.inode === inode && offset <= source.sizeBytes + 1);
  if (!isIntact) throw cannotRead('FATAL', source.path, new Error(CHANGED));
  return { fileIndex, offset, origin: handoverOf(context)?.origin };
}
