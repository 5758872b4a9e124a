// The command in a piece of advice. A rule cannot know the run's address, so whoever shows the advice fills it in.

import type { Finding } from './finding.js';

const commandAt = (address: string) => `waterspout rebalance ${address} `;
const UNADDRESSED = commandAt('HOST:PORT');

/** Ends a sentence of advice. */
export const withFlags = (flags: string): string => `, at the start or with: ${UNADDRESSED}${flags}`;

export const adviceFor = (address: string, { advice }: Finding): string =>
  advice.replace(UNADDRESSED, () => commandAt(address));
