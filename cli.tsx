/** The entry: forwards a command to the supervisor, or opens the TUI. It loads as little as it can. */

import type * as Tui from './components/workbench/tui.tsx';
import { asksForVersion, needsNoSupervisor, startsNoSupervisor } from './source/commands/routing.ts';
import type * as Standalone from './source/commands/standalone.ts';
import { exitCodeOf, explain } from './source/platform/failure.ts';
import { bundledFile, version } from './source/platform/installation.ts';
import { openPaths } from './source/platform/paths.ts';
import { forward, writeAll } from './source/supervisor/client.ts';
import { connect, tryConnect } from './source/supervisor/connect.ts';

const load = async <Module,>(name: string): Promise<Module> =>
  import((await import('node:url')).pathToFileURL(bundledFile(name)).href);

async function main(argv: string[]): Promise<number> {
  const { env } = process;
  const runHere = async (): Promise<number> => (await load<typeof Standalone>('standalone.mjs')).runStandalone(argv);
  if (asksForVersion(argv)) {
    writeAll(1, `${version}\n`);
    return 0;
  }
  if (needsNoSupervisor(argv)) return runHere();

  const stream =
    startsNoSupervisor(argv) && !env.ORX_TOKEN ? await tryConnect(openPaths(env).socket) : await connect(env);
  if (!stream) return runHere();
  const { code, tui } = await forward(stream, argv);
  if (!tui) return code;
  // Ink's layout engine would fetch its own data URL, and so load a whole HTTP client.
  Reflect.deleteProperty(globalThis, 'fetch');
  return (await load<typeof Tui>('tui.mjs')).openTui(tui);
}

main(process.argv.slice(2)).then(process.exit, (error: unknown) => {
  // On exit, and so after the TUI has restored the terminal.
  process.on('exit', () => writeAll(2, `orx: ${explain(error)}\n`));
  process.exit(exitCodeOf(error));
});
