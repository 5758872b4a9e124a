// The buttons that change the run, and the line that tells of trouble.

import { byId } from './dom.js';

const CHANGES = ['activate', 'deactivate', 'stop'] as const;
type Change = (typeof CHANGES)[number];

const dialog = byId<HTMLDialogElement>('dialog');
/** It keeps the token for as long as the page is open, and nothing else does. */
const tokenInput = byId<HTMLInputElement>('token');

/** A page whose address has a password in it may not fetch a relative one. */
export const urlOf = (path: string): URL => new URL(path, location.origin + location.pathname);

export function notify(message: string | null): void {
  byId('notice').hidden = message === null;
  byId('notice').textContent = message;
}

export function showControls(state: string): void {
  byId('activate').hidden = state !== 'paused';
  byId('deactivate').hidden = state !== 'running';
  byId('stop').hidden = !['running', 'paused', 'recovering'].includes(state);
}

export function wireControls(onStopped: () => void): void {
  byId('cancel').onclick = () => dialog.close();
  for (const change of CHANGES) {
    byId(change).onclick = async () => {
      if (
        change === 'stop' &&
        !(await ask('Stop the spouts, drain the run and end it? It cannot be started again from here.', false))
      )
        return;
      const isDone = await request(change).catch((error) => notify(`The request failed: ${error.message}`));
      if (isDone && change === 'stop') onStopped();
    };
  }
}

async function request(change: Change): Promise<boolean> {
  for (;;) {
    // No token has other characters, and a header cannot carry them.
    const token = tokenInput.value.replace(/[^!-~]/g, '');
    const headers: HeadersInit = token === '' ? {} : { authorization: `Bearer ${token}` };
    const response = await fetch(urlOf(change), { method: 'POST', headers });
    const answer = await response.text();
    if (response.status !== 401) {
      notify(response.ok ? null : answer);
      return response.ok;
    }
    if (!(await ask(answer, true))) return false;
  }
}

function ask(question: string, needsToken: boolean): Promise<boolean> {
  byId('question').textContent = question;
  byId('token-field').hidden = !needsToken;
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'go');
  });
}
