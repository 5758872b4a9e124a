// A Flux file once it has been understood. It is plain data, so every thread can build the same topology from it.

import type { Options } from '../../index.js';
import type { ChildOptions } from '../shell/options.js';
import type { StandIn } from './stand-ins.js';

export interface ShellPlan {
  readonly kind: 'shell';
  readonly child: Omit<ChildOptions, 'conf' | 'cwd'> & { readonly cwd: string };
  /** As JSON, which keeps 1.0 from becoming 1. */
  readonly conf: string;
  readonly streams: readonly [name: string, fields: readonly string[]][];
  readonly tickMs?: number | undefined;
  readonly tracked: boolean;
}

export interface ModulePlan {
  readonly kind: 'module';
  readonly url: string;
  readonly export: string;
  readonly args: readonly unknown[];
}

export interface ComponentPlan {
  readonly id: string;
  readonly made: ShellPlan | ModulePlan | { readonly kind: 'standIn'; readonly className: StandIn };
  readonly parallelism?: number | undefined;
  readonly maxSpoutPending?: number | undefined;
}

export interface StreamPlan {
  readonly from: string;
  readonly stream: string;
  readonly to: string;
  readonly grouping: 'shuffle' | 'localOrShuffle' | 'fields' | 'partialKey' | 'all' | 'global' | 'none' | 'direct';
  /** A partial key with none goes by the stream's first. */
  readonly fields: readonly string[];
}

export interface FluxPlan {
  readonly name: string;
  readonly options: Options;
  readonly spouts: readonly ComponentPlan[];
  readonly bolts: readonly ComponentPlan[];
  readonly streams: readonly StreamPlan[];
}
