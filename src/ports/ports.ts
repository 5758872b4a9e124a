import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import type { Coordinator } from '../control/coordinator.js';
import type { BoltTask } from '../task/bolt-task.js';
import type { SpoutTask } from '../task/spout-task.js';
import type { Task } from '../task/task.js';
import { nameOf } from '../topology/refusal.js';
import { CallTable } from './call-table.js';
import { InputPort } from './input-port.js';
import { OutputPort } from './output-port.js';
import { RpcPort } from './rpc-port.js';

/** At the end of input, an output with tuples waits this long for a listener that is still being set up. */
const LISTENER_GRACE_MS = 1000;
const SLOW_START_MS = 5000;

/** The inputs, outputs and RPCs of one run. */
export class Ports {
  private readonly inputs = new Map<unknown, InputPort>();
  private readonly outputs = new Map<unknown, OutputPort>();
  private readonly rpcs = new Map<unknown, RpcPort>();
  private readonly calls = new CallTable();
  private hasStarted = false;

  constructor(private readonly coordinator: Coordinator) {
    coordinator.on('started', () => {
      this.hasStarted = true;
    });
    coordinator.on('stopping', () => {
      for (const input of this.inputs.values()) input.stop();
      this.expectListeners(0);
    });
    coordinator.on('switching', (isActive) => {
      for (const input of this.inputs.values()) input.setActive(isActive);
    });
    coordinator.on('draining', () => this.expectListeners(LISTENER_GRACE_MS));
  }

  /** Stands in for the `open` of a port's task. Spouts open before bolts, so an RPC finds its input. */
  open(task: Task): object {
    const { id, port } = task.node;
    if (port?.kind === 'input') return keep(this.inputs, id, new InputPort(task as SpoutTask, port.maxQueued));
    const bolt = task as BoltTask;
    if (port?.kind !== 'rpc') return keep(this.outputs, id, this.newOutput(bolt));
    const input = this.inputs.get(task.runtime.graph.components[port.request].id) as InputPort;
    return keep(this.rpcs, port.name, new RpcPort(bolt, port.name, input, this.calls));
  }

  input(handle: { readonly id: string }): InputPort {
    return this.inputs.get(handle?.id) ?? refuse('input', handle?.id ?? handle);
  }

  output(handle: { readonly id: string }): OutputPort {
    return this.outputs.get(handle?.id) ?? refuse('output', handle?.id ?? handle);
  }

  rpc(handle: { readonly name: string }): RpcPort {
    return this.rpcs.get(handle?.name) ?? refuse('rpc', handle?.name ?? handle);
  }

  private newOutput({ node }: BoltTask): OutputPort {
    const { coordinator } = this;
    const output = new OutputPort(node, (error) => coordinator.fail(error));
    const message =
      `${nameOf(node)} has tuples, and can get no listener until every task has opened. ` +
      'An open that emits to it and awaits out.ready() waits for ever: emit from nextTuple, or do not await that loop';
    output.onUnheard = async () => {
      if (this.hasStarted) return;
      await coordinator.sleep(SLOW_START_MS);
      if (!this.hasStarted) coordinator.report({ type: 'log', level: 'warn', fields: {}, message });
    };
    return output;
  }

  /** From now on, nobody can be expected to come for an output's tuples. */
  private expectListeners(graceMs: number): void {
    const { coordinator } = this;
    for (const output of this.outputs.values()) {
      output.onUnheard = async () => {
        await coordinator.sleep(coordinator.isStopping ? 0 : graceMs);
        if (output.isUnheard) coordinator.fail(output.unheardError());
      };
      if (output.isUnheard) output.onUnheard();
    }
  }
}

function keep<T>(map: Map<unknown, T>, key: string, port: T): T {
  map.set(key, port);
  return port;
}

function refuse(kind: 'input' | 'output' | 'rpc', given: unknown): never {
  throw new WaterspoutError(
    'INVALID_OPTION',
    `${preview(given)} is not an ${kind} of this topology. Pass what topology.${kind}() returned`,
  );
}
