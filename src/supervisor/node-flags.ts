/** The flags of this process that also suit a thread that runs a file of ours. Undefined if that is all of them. */
export function flagsForThread(): string[] | undefined {
  const flags = flagsWithout(/^--input-type(=|$)/);
  return flags.length === process.execArgv.length ? undefined : flags;
}

/** A process must also not run the host's own script again, nor ask for the port of its debugger. */
export function flagsForProcess(): string[] {
  return flagsWithout(/^(--input-type|-e|--eval|-p|--print|-pe|--inspect(-brk|-wait|-port)?)(=|$)/);
}

/** A word that is no flag is the value of the one before it. */
function flagsWithout(unwanted: RegExp): string[] {
  let isWanted = true;
  return process.execArgv.filter((word) => {
    if (word.startsWith('-')) isWanted = !unwanted.test(word);
    return isWanted;
  });
}
