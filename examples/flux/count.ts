import type { BoltDefinition, None } from 'waterspout';

export default {
  open(context) {
    const counts = context.state<number>();
    return {
      execute: ({ letter }) => counts.set(letter, (counts.get(letter) ?? 0) + 1),
      finish: () => counts.forEach((count, letter) => void console.log(`${count}\t${letter}`)),
    };
  },
} satisfies BoltDefinition<{ letter: string }, None, None>;
