import { parseLines } from 'dot-properties';
import { refusal } from './refusal.js';
import { MAX_FILE_BYTES, readText } from './text.js';

export interface Filters {
  /** The path of a Java properties file. */
  readonly filter?: string | undefined;
  readonly envFilter?: boolean | undefined;
}

const PLACEHOLDER = /\$\{([^{}\n]+)\}/g;

/** Flux's substitution, which works on the text before it is parsed. What has no value stays as it is. */
export function substituter({ filter, envFilter }: Filters, warn: (message: string) => void) {
  const lines = filter === undefined ? [] : parseLines(readText(filter, 'latin1'));
  const properties = new Map(lines.filter((line) => Array.isArray(line)) as [string, string][]);
  let filledLength = 0;

  function lookUp(key: string, where: string): string | undefined {
    if (envFilter && key.startsWith('ENV-')) return process.env[key.slice('ENV-'.length)];
    const [, name, index] = /^(.+)\[(\d+)\]$/.exec(key) ?? [];
    const list = properties.get(name);
    if (list === undefined) return properties.get(key);
    const items = /^\[.*\]$/.test(list.trim()) ? list.match(/"[^"]*"|'[^']*'/g) : null;
    const item = items?.[Number(index)];
    if (item !== undefined) return item.slice(1, -1);
    throw refusal(`${where}: ${name} in ${filter} has no item ${index}. It must be a list such as ["a", "b"]`);
  }

  function fill(line: string, where: string): string {
    if (line.trimStart().startsWith('#')) return line;
    return line.replace(PLACEHOLDER, (placeholder, key: string) => {
      const value = lookUp(key, where);
      const source = key.startsWith('ENV-') ? 'the environment, with --env-filter' : 'the file that --filter names';
      if (value === undefined) warn(`${where}: ${placeholder} stays as it is. Its value would come from ${source}`);
      filledLength += value?.length ?? 0;
      if (filledLength > MAX_FILE_BYTES)
        throw refusal(`${where}: the placeholders so far stand for more than ${MAX_FILE_BYTES} characters`);
      return value ?? placeholder;
    });
  }

  return (text: string, path: string): string =>
    text
      .split('\n')
      .map((line, index) => fill(line, `${path}:${index + 1}`))
      .join('\n');
}
