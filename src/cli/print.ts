import { describeFailure } from './report.js';

/** Prints a command's outcome or its failure. It exits, because a topology's module may have left a timer or a socket open. */
export async function print(produce: () => Promise<string>): Promise<void> {
  const [stream, text, code] = await produce().then(
    (output) => [process.stdout, output, 0] as const,
    (error) => [process.stderr, `waterspout: ${describeFailure(error)}`, 1] as const,
  );
  stream.on('error', () => {}).write(`${printable(text.trimEnd())}\n`, () => process.exit(code));
}

/** Names and keys come from users' data, and must not steer the terminal. Line breaks stay. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
