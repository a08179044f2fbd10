import { slicesOf } from '../platform/slices.ts';
import { printable } from '../text/printable.ts';
import type { Command, LocalCall } from './command.ts';

/** JSON leaves DEL and the C1 controls as they are, and terminals act on some of them. */
export const toJson = (data: unknown, indent?: number): string =>
  JSON.stringify(data ?? null, null, indent).replace(
    /[\x7f-\x9f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );

/** What a command's result puts on stdout. A long list as JSON comes in pieces. */
export async function* present(command: Command, data: unknown, call: LocalCall): AsyncGenerator<string> {
  if (!command.text) return;
  if (call.json && Array.isArray(data) && data.length > 0) {
    let lead = '[';
    for await (const slice of slicesOf(data)) {
      yield lead + toJson(slice, 2).slice(1, -2);
      lead = ',';
    }
    return yield '\n]\n';
  }
  const text = call.json ? toJson(data, 2) : printable(command.text(data, call));
  yield text === '' || text.endsWith('\n') ? text : `${text}\n`;
}
