// Threads and worker processes get the Node flags of their host, though some of those are about its own script.

import { pathToFileURL } from 'node:url';

/**
 * What to give `new Worker` so that it runs `file`. Under --input-type it may not start from a file. Nor can that flag
 * be left out, since a list of flags may have none of V8's, such as --max-old-space-size.
 */
export function entryForThread(file: string): string | URL {
  if (!process.execArgv.some((flag) => flag.startsWith('--input-type'))) return file;
  const [argv, url] = [[file, ...process.argv.slice(2)], pathToFileURL(file)].map((value) => JSON.stringify(value));
  const code = `process.argv.splice(1, Infinity, ...${argv}); await import(${url});`;
  return new URL(`data:text/javascript,${encodeURIComponent(code)}`);
}

/** A process must not run the host's own script again, nor ask for the port of its debugger. */
export function flagsForProcess(): string[] {
  const unwanted = /^(--input-type|-e|--eval|-p|--print|-pe|--inspect(-brk|-wait|-port)?)(=|$)/;
  let isWanted = true;
  // A word that is no flag is the value of the one before it.
  return process.execArgv.filter((word) => {
    if (word.startsWith('-')) isWanted = !unwanted.test(word);
    return isWanted;
  });
}
