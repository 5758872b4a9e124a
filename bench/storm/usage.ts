// What processes have used, by Linux's own account. Each is given as its folder in /proc.

import { readFileSync } from 'node:fs';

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

export function peakResidentBytes(processes: readonly string[]): number {
  return sumOver(processes, 'status', (text) => Number(/VmHWM:\s*(\d+) kB/.exec(text)?.[1]) * 1024);
}
