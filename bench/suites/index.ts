import type { Case } from '../harness/case.js';
import { threads } from './threads.js';
import { wordCount } from './word-count.js';

export const suites: Readonly<Record<string, readonly Case[]>> = { 'word-count': wordCount, threads };
