import { storedHarnesses } from '../../../store/configuration.ts';
import { allHarnesses, builtInHarnesses } from '../../harnesses/registry.ts';
import { Failure } from '../../platform/failure.ts';
import { findProgram } from '../../platform/processes.ts';
import { Agents } from '../../sessions/agents.ts';
import { readSetting } from '../../supervisor/settings.ts';
import { formatTable } from '../../text/table.ts';
import { ANY_AGENT, ANY_READER, defineCommand } from '../command.ts';

export type HarnessSummary = {
  name: string;
  label: string;
  installed: boolean;
  isDefault: boolean;
  path: string | null;
  install: string | null;
  takesMessages: boolean;
  permissionModes: string[];
};

export const harnessList = defineCommand({
  name: 'harness list',
  summary: 'List the agents that orx can drive, and which are installed',
  callers: ANY_READER,
  run: ({ workspace, env }): HarnessSummary[] =>
    allHarnesses(workspace.db)
      .filter(({ name }) => name !== 'demo')
      .map(({ name, label, program, install = null, takesMessages, permissionModes }) => {
        const path = findProgram(program(env), env) ?? null;
        return {
          name,
          label,
          installed: path !== null,
          isDefault: name === readSetting(workspace.db, 'harness'),
          path,
          install,
          takesMessages,
          permissionModes: permissionModes?.all ?? [],
        };
      }),
  text: (all) =>
    formatTable([
      ['NAME', 'PROGRAM', 'PERMISSION MODES'],
      ...all.map(({ name, path, install, permissionModes }) => [
        name,
        path ?? 'not installed',
        path ? permissionModes.join(', ') : install,
      ]),
    ]),
});

export const harnessAdd = defineCommand({
  name: 'harness add',
  summary: 'Add an agent of your own: any program that calls `orx hook`',
  details:
    'Put -- before the program: orx harness add mine -- sh -c \'while m=$(orx hook next); do my-agent "$m" | orx hook end; done\'',
  args: { name: { value: 'NAME' }, program: { value: 'PROGRAM', many: true } },
  run({ workspace: { db }, args: { name, program }, env, cwd }) {
    if (!/^[\w][\w.-]*$/.test(name))
      throw new Failure('usage', 'A harness name has only letters, digits, dots, dashes and underscores.');
    if (name === 'auto' || builtInHarnesses.some((harness) => harness.name === name))
      throw new Failure('usage', `"${name}" is built in. Choose another name.`);
    const [typed = '', ...rest] = program;
    const path = findProgram(typed, env, cwd);
    if (!path)
      throw new Failure(
        'usage',
        `There is no executable "${typed}". Check the path, and that the file has its execute bit.`,
      );
    // Sessions start in their own worktrees, where a relative path would mean something else.
    const argv = [typed.includes('/') ? path : typed, ...rest];
    storedHarnesses.put(db, { id: name, argv });
    return { name, argv };
  },
  text: ({ name }) => `Added. Start it with \`orx session new --harness ${name}\`.`,
});

export const hook = defineCommand({
  name: 'hook',
  summary: 'For a harness of your own: take the next message, or end the turn',
  details:
    '`next` blocks until the inbox has messages, prints them and starts a turn. `end` takes the closing reply on stdin, and `fail` an error.',
  args: { event: { value: 'next|end|fail' } },
  callers: ANY_AGENT,
  async run({ workspace, caller, args, stdin, signal, onceReceived, write, note }) {
    if (!caller.session)
      throw new Failure('usage', '`orx hook` is called by a harness inside its session. See `orx help harness add`.');
    const process = workspace.use(Agents).processOf(caller.session.id);
    await process?.started;
    if (!process?.agent?.hook || process.isOver)
      throw new Failure('failed', 'This session has no running harness that takes hooks.');
    const reply = await process.agent.hook({ event: args.event, stdin, signal, onceReceived });
    if (reply.stdout) await write(reply.stdout);
    if (reply.stderr) note(reply.stderr);
    return reply;
  },
  exitCode: ({ exitCode = 0 }) => exitCode,
});
