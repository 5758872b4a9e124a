// Requests to the run, and the dialog that asks before one.

import { byId } from './dom.js';

const dialog = byId<HTMLDialogElement>('dialog');
/** It keeps the token for as long as the page is open, and nothing else does. */
const tokenInput = byId<HTMLInputElement>('token');

/** `refusal` is null if it was done, or if the visitor gave up. */
export interface Outcome {
  readonly isDone: boolean;
  readonly refusal: string | null;
}

/** A page whose address has a password in it may not fetch a relative one. */
export const urlOf = (path: string): URL => new URL(path, location.origin + location.pathname);

/** Asks for the token until the run takes it. */
export async function requestChange(path: string, body?: object): Promise<Outcome> {
  try {
    for (;;) {
      // No token has other characters, and a header cannot carry them.
      const token = tokenInput.value.replace(/[^!-~]/g, '');
      const headers: HeadersInit = token === '' ? {} : { authorization: `Bearer ${token}` };
      const response = await fetch(urlOf(path), { method: 'POST', headers, body: JSON.stringify(body) });
      const answer = await response.text();
      if (response.status !== 401) return { isDone: response.ok, refusal: response.ok ? null : answer };
      if (!(await ask(answer, true))) return { isDone: false, refusal: null };
    }
  } catch (error) {
    return { isDone: false, refusal: `The request failed: ${(error as Error).message}` };
  }
}

export function ask(question: string, needsToken = false): Promise<boolean> {
  byId('question').textContent = question;
  byId('token-field').hidden = !needsToken;
  byId('cancel').onclick = () => dialog.close();
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'go');
  });
}
