// What processes have used, by Linux's own account. Each is given as its folder in /proc.

import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

function sumOver(processes: readonly string[], file: string, read: (text: string) => number): number {
  return processes.reduce((sum, folder) => sum + read(readFileSync(`${folder}/${file}`, 'utf8')), 0);
}

export function cpuMs(processes: readonly string[]): number {
  return sumOver(processes, 'stat', (text) => {
    const [userTicks, systemTicks] = text.slice(text.lastIndexOf(')')).split(' ').slice(12).map(Number);
    return (userTicks + systemTicks) * MS_PER_TICK;
  });
}

/** That of a JVM's optimising compiler. It is 0 for any other process. */
export function compilerCpuMs(processes: readonly string[]): number {
  const threads = processes.flatMap((folder) => readdirSync(`${folder}/task`).map((id) => `${folder}/task/${id}`));
  return threads.reduce((sum, thread) => {
    try {
      return readFileSync(`${thread}/comm`, 'utf8').startsWith('C2 Compiler') ? sum + cpuMs([thread]) : sum;
    } catch {
      // The thread has ended since it was listed.
      return sum;
    }
  }, 0);
}

export function peakResidentBytes(processes: readonly string[]): number {
  return sumOver(processes, 'status', (text) => Number(/VmHWM:\s*(\d+) kB/.exec(text)?.[1]) * 1024);
}
