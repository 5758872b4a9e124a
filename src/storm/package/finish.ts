// Opening a bolt to see its methods would do whatever its `open` does, such as emptying a file. So packaging reads it.

const TEXT_OR_COMMENT = /\/\/.*|\/\*[\s\S]*?\*\/|(["'`])(?:\\.|(?!\1)[^\\])*\1/g;
const INNERMOST_BRACKETS = /([([{])([^()[\]{}]*)[)\]}](\s*=(?![=>]))?/;
/** Among an object's members, in which each pair of brackets has become a #. */
const KEY = /(?:^|,)\s*(?:async\s+)?(\w+)\s*(?=[#:,]|$)/g;

/** Whether one object literal in this source has both `finish` and a way to execute. The task finds any other `finish`. */
export function showsFinish(source: string): boolean {
  for (let rest = source.replace(TEXT_OR_COMMENT, ''); ;) {
    const [group, bracket, members, assignment] = INNERMOST_BRACKETS.exec(rest) ?? [];
    if (group === undefined) return false;
    const keys = bracket === '{' && !assignment ? Array.from(members.matchAll(KEY), ([, key]) => key) : [];
    if (keys.includes('finish') && (keys.includes('execute') || keys.includes('executeBatch'))) return true;
    rest = rest.replace(group, '#');
  }
}
