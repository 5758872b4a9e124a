// Flux's substitution. An input is a properties file, and after SPLIT the text that it fills in.

import * as fc from 'fast-check';
import { substituter } from '../../../src/storm/flux/substitute.js';
import { save } from '../files.js';

const SPLIT = '\n----\n';
const entry = fc.record({ key: fc.stringMatching(/^[a-z.]{1,6}$/), value: fc.stringMatching(/^[a-z$&{}]{0,6}$/) });
const placeholder = (key) => `\${${key}}`;

export default {
  samples: fc.uniqueArray(entry, { selector: ({ key }) => key, minLength: 1, maxLength: 4 }),
  tokens: ['${', '}', '[', '[0]', '[99999999999999999999]', '"', "'", '\\', '\\u', '\\\n', '#', '\r', ' ', '${ENV-'],
  write(entries) {
    const list = `List = [${entries.map(({ value }) => `"${value}"`).join(', ')}]`;
    const properties = [list, ...entries.map(({ key, value }) => `${key}=${value}`)];
    const lines = entries.map(({ key }, index) => [key, `List[${index}]`, 'None'].map(placeholder).join(' '));
    return Buffer.from(properties.join('\n') + SPLIT + lines.join('\n'));
  },
  read(bytes) {
    const at = Math.max(0, bytes.indexOf(SPLIT));
    const substitute = substituter(
      { filter: save('main.properties', bytes.subarray(0, at)), envFilter: true },
      () => {},
    );
    return substitute(bytes.toString('utf8', at + SPLIT.length), 'main.yaml');
  },
  expected: (entries) => entries.map(({ value }) => `${value} ${value} ${placeholder('None')}`).join('\n'),
  isRefusal: ({ code }) => code === 'INVALID_TOPOLOGY',
};
