import { Command } from 'commander';
import { runFlags } from './flags.js';
import { print } from './print.js';
import type { PackageFlags } from './storm-package.js';

const SHARED_FLAGS = [
  'workers',
  'parallelism',
  'param',
  'params',
  'message-timeout-ms',
  'max-spout-pending',
  'max-tuple-bytes',
];

const collect = (value: string, earlier: readonly string[] = []) => [...earlier, value];

export function stormCommand(): Command {
  const storm = new Command('storm').description('Works with an Apache Storm cluster.');
  const pack = storm
    .command('package')
    .summary('make a jar and a Flux file for storm jar')
    .description("Makes NAME.jar and NAME.yaml, which run a topology's spouts and bolts on a Storm cluster.")
    .argument('<module>', 'a TypeScript or JavaScript file whose default export is the topology')
    .argument('[args...]', "the module's process.argv.slice(2)")
    .option('--out <folder>', 'where the two files go', 'storm-package')
    .option('--flux-jar <file>', "Storm's flux-core jar, to merge in; otherwise give it to storm jar with --jars")
    .option('--resource <path>', 'a file or folder that the tasks read; repeatable', collect)
    .option('--external <package>', 'a package to leave out of the bundle; repeatable', collect)
    .option('--node <command>', 'Node.js on the supervisors', 'node')
    .action((module: string, args: string[], flags: PackageFlags) =>
      print(async () => (await import('./storm-package.js')).packageForStorm(module, args, flags)),
    );
  for (const flag of runFlags()) if (SHARED_FLAGS.includes(flag.name())) pack.addOption(flag);
  return storm;
}
