/** Runs, in the client's own process, the commands that need no supervisor. */
import { exitCodeOf, explain } from '../platform/failure.ts';
import { workingFolder, writeAll } from '../supervisor/client.ts';
import { printable } from '../text/printable.ts';
import type { LocalCall } from './command.ts';
import { parseInvocation, withCommandName } from './parse.ts';
import { present } from './present.ts';
import { asksForHelp } from './routing.ts';
import { commands } from './table.ts';

function helpArgv(argv: string[]): string[] {
  const named = withCommandName(argv);
  const words = named[0] === 'up' && argv[0] !== 'up' ? [] : named.filter((word) => !word.startsWith('-'));
  return ['help', ...words.slice(0, 2)];
}

export async function runStandalone(argv: string[]): Promise<number> {
  try {
    const { command, args, flags } = parseInvocation(commands, asksForHelp(argv) ? helpArgv(argv) : argv);
    const call: LocalCall = {
      args: args as LocalCall['args'],
      flags: flags as LocalCall['flags'],
      cwd: workingFolder(),
      env: process.env,
      json: flags.json === true,
      columns: process.stdout.columns,
      note: (text) => writeAll(2, `${printable(text)}\n`),
    };
    const data = await command.runLocally?.(call);
    for await (const text of present(command, data, call)) writeAll(1, text);
    return command.exitCode?.(data) ?? 0;
  } catch (error) {
    writeAll(2, `orx: ${printable(explain(error))}\n`);
    return exitCodeOf(error);
  }
}
