import type { Share } from '../ack/share.js';
import { fieldsOf } from '../grouping/key.js';
import { KeyCounts } from '../metrics/key-counts.js';
import type { BoltTask } from './bolt-task.js';
import type { Origin } from './route.js';

const BURST_TUPLES = 64;
const BURST_EVERY_MS = 50;
const REPORT_EVERY_MS = 1000;

/** Finds a task's hottest keys. Now and then it becomes the task's detour for a few tuples, so the others pay nothing. */
export class KeySampler {
  private readonly counts = new KeyCounts();
  private left = 0;
  private burstAt = 0;
  private reportAt = 0;

  constructor(private readonly task: BoltTask) {}

  /** After each duty cycle, while somebody is looking. */
  review(now: number): void {
    const { task } = this;
    if (now < this.burstAt) return;
    this.burstAt = now + BURST_EVERY_MS;
    this.left = BURST_TUPLES;
    task.detour = this;
    const keys = now < this.reportAt ? null : this.counts.takeHottest();
    if (keys === null) return;
    this.reportAt = now + REPORT_EVERY_MS;
    task.runtime.report({ type: 'keys', task: task.id, keys });
  }

  accept(tuple: unknown, share: Share, origin: Origin): void {
    const { task } = this;
    const edge = task.runtime.graph.edges[origin.edge];
    const { grouping, stream } = edge;
    if ('fields' in grouping)
      this.counts.add(grouping.fields.map((at) => fieldsOf(edge, tuple)[stream.schema[at].name]));
    if (--this.left <= 0) task.detour = task.intake;
    if (task.intake === null) task.code.execute(task, tuple, share, origin, undefined);
    else task.intake.accept(tuple, share, origin);
  }
}
