import { inspect } from 'node:util';
import type { Logger, LogLevel } from './settings.js';

export const LOG_THRESHOLDS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogThreshold = (typeof LOG_THRESHOLDS)[number];

/** Writes entries from `threshold` up to standard error, as `level: message key=value …`. */
export function textLogger(threshold: LogThreshold): Logger {
  const methodFor = (level: LogLevel): Logger[LogLevel] => {
    if (LOG_THRESHOLDS.indexOf(level) < LOG_THRESHOLDS.indexOf(threshold)) return () => {};
    // Unlike a write to the stream, this cannot crash a process whose standard error has closed.
    return (fields, message) => console.error(`${level}: ${message}${formatFields(fields)}`);
  };
  return { debug: methodFor('debug'), info: methodFor('info'), warn: methodFor('warn'), error: methodFor('error') };
}

function formatFields(fields: object): string {
  return Object.entries(fields)
    .map(([key, value]) => ` ${key}=${inspect(value, { breakLength: Infinity, compact: true })}`)
    .join('');
}
