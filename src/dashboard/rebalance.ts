import type { Activity } from '../diagnosis/index.js';
import { byId, html, tell } from './dom.js';
import { requestChange } from './requests.js';

const dialog = byId<HTMLDialogElement>('rebalancing');
const apply = byId<HTMLButtonElement>('apply');

interface Field {
  readonly name: string;
  readonly present: number;
  readonly input: HTMLInputElement;
  readonly label: HTMLElement;
}

/** The form starts from this plan. It sends only what is changed, so 'auto' and the defaults hold for the rest. */
export function openRebalanceForm({ settings, peer, components }: Activity): void {
  const sizes = [fieldOf('threads', 'Threads in each worker', settings.threads, 0)];
  if (peer === null) sizes.push(fieldOf('workers', 'Worker processes', settings.workers, 0));
  const bolts = components
    .filter(({ kind, port, fixedParallelism }) => kind === 'bolt' && port === null && !fixedParallelism)
    .map(({ id, tasks }) => fieldOf(id, `Tasks of ${id}`, tasks.length, 1));
  byId('sizes').replaceChildren(...[...sizes, ...bolts].map(({ label }) => label));
  tell('refusal', null);
  byId('dismiss').onclick = () => dialog.close();
  dialog.onsubmit = (event) => {
    event.preventDefault();
    const [size, tasks] = [changesIn(sizes), changesIn(bolts)];
    if (size.length + tasks.length === 0) dialog.close();
    else
      void send({ ...Object.fromEntries(size), ...(tasks.length > 0 && { parallelism: Object.fromEntries(tasks) }) });
  };
  dialog.showModal();
}

function fieldOf(name: string, title: string, present: number, min: number): Field {
  const input = html('input', { type: 'number', min, value: present, required: '' }) as HTMLInputElement;
  return { name, present, input, label: html('label', {}, html('span', {}, title), input) };
}

function changesIn(fields: readonly Field[]): [string, number][] {
  return fields
    .filter(({ input, present }) => input.valueAsNumber !== present)
    .map(({ name, input }) => [name, input.valueAsNumber]);
}

async function send(change: object): Promise<void> {
  tell('refusal', null);
  apply.disabled = true;
  const { isDone, refusal } = await requestChange('rebalance', change);
  apply.disabled = false;
  // The form may have been closed during the wait.
  tell(dialog.open ? 'refusal' : 'notice', refusal);
  if (isDone) dialog.close();
}
