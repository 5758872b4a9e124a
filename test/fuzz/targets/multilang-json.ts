import { JsonSerializer } from '../../../src/storm/wire/json-serializer.js';
import { multilangTarget } from '../multilang.js';

const TOKENS = ['\nend\n', '\r\nend\r\n', '[', ']', '{"a":', '{"', '"', '\\"', '\\', '1e9', '1.0', '9', 'NaN', ' '];

export default multilangTarget(() => new JsonSerializer(), /^this is not valid JSON|levels of nesting$/, TOKENS);
