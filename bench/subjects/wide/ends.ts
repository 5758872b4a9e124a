// The work behind a DRPC call. It is also the pool's task.

export default (args: string): string => `${args.length} ${args.slice(-4)}`;
