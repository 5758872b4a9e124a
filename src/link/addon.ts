import { loadBinary } from '../base/binary.js';
import type { Addon } from './addon-types.js';

export const loadAddon = (): Addon => loadBinary() as Addon;
