/** Source that declares `topology`, which prints SUM. `moduleUrl` is an expression, and `type` annotates a variable. */
export const declaration = (moduleUrl = 'import.meta.url', type = '') => `
const topology = new Topology('sum', ${moduleUrl});
const numbers = topology.spout('numbers', fromIterable({ n: 'number' }, () => [{ n: 1 }, { n: 2 }, { n: 3 }]));
topology.bolt('sum', {
  inputs: [numbers.globalGrouping()],
  open() {
    let sum${type} = 0;
    return { execute: ({ n }) => { sum += n; }, finish: () => console.log(\`sum \${sum}\`) };
  },
});
`;

export const SUM = { code: 0, stdout: 'sum 6\n' };

export const IMPORTS = "import { start, Topology } from 'waterspout'; import { fromIterable } from 'waterspout/io';";
export const JAVASCRIPT = `${IMPORTS}${declaration()}export default topology;`;
export const TYPESCRIPT = `${IMPORTS}${declaration('import.meta.url', ': number')}export default topology;`;

export const hostOf = (specifier) => `
import { start } from 'waterspout';
import topology from '${specifier}';
start(topology, { threads: 2 }).then((app) => app.done);
`;

export const ES_PACKAGE = { 'package.json': '{"type":"module"}' };
