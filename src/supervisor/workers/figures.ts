// A worker's board and series, on their way to the coordinator.

import type { Board } from '../../metrics/board.js';
import { lifeKey, type Series } from '../../metrics/series.js';
import { isKept, type Plan } from '../../topology/plan.js';
import type { ToCoordinator } from './protocol.js';

type Figures = Extract<ToCoordinator, { type: 'figures' }>;

/** The worker's side. */
export class FigureSender {
  /** By `lifeKey`. */
  private readonly series = new Map<string, { readonly serial: number; readonly series: Series }>();
  private lastSerial = 0;
  private sent = Buffer.alloc(0);

  constructor(
    private readonly boardOf: () => Board | undefined,
    private readonly post: (message: ToCoordinator) => void,
  ) {}

  announce(series: Series): void {
    const { cell: _, ...description } = series;
    // The one that it replaces has its last value sent first.
    if (this.series.has(lifeKey(series))) this.send();
    this.series.set(lifeKey(series), { serial: ++this.lastSerial, series });
    this.post({ type: 'series', serial: this.lastSerial, series: description });
  }

  /** Forgets the series of the tasks that this plan does not have. */
  keepOnly(plan: Plan): void {
    for (const [key, { series }] of this.series) if (!isKept(plan, series.task)) this.series.delete(key);
  }

  /** Unless nothing has changed. */
  send(): void {
    const board = this.boardOf();
    if (board === undefined) return;
    const cells = board.cells.slice();
    const values = Float64Array.from(
      [...this.series.values()].flatMap(({ serial, series }) => [serial, series.cell[0]]),
    );
    const bytes = Buffer.concat([Buffer.from(cells.buffer), Buffer.from(values.buffer)]);
    if (!bytes.equals(this.sent)) this.post({ type: 'figures', epoch: board.plan.epoch, cells, values });
    this.sent = bytes;
  }
}

/** The coordinator's side, for one life of one worker. */
export class FigureReceiver {
  private cells = new Map<number, Float64Array>();

  constructor(private readonly worker: number) {}

  cellOf(serial: number): Float64Array {
    const cell = new Float64Array(1);
    this.cells.set(serial, cell);
    return cell;
  }

  receive({ epoch, cells, values }: Figures, board: Board): void {
    if (epoch === board.plan.epoch) board.copyProcess(this.worker, cells);
    const listed = new Map<number, Float64Array>();
    for (let at = 0; at < values.length; at += 2) {
      const cell = this.cells.get(values[at]) as Float64Array;
      cell[0] = values[at + 1];
      listed.set(values[at], cell);
    }
    this.cells = listed;
  }
}
