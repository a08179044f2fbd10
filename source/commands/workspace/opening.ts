/** The commands that open the TUI. */

import { resolve } from 'node:path';
import { tuiStateOf } from '../../../store/configuration.ts';
import { type Project, projects } from '../../../store/projects.ts';
import { sessionsOf } from '../../../store/sessions.ts';
import { prepareDemo } from '../../demo/project.ts';
import { Failure } from '../../platform/failure.ts';
import { projectAround } from '../../projects/registry.ts';
import { describeSessions } from '../../sessions/describe.ts';
import { findSession } from '../../sessions/find.ts';
import type { TuiTarget } from '../../supervisor/protocol.ts';
import { readSetting } from '../../supervisor/settings.ts';
import type { Workspace } from '../../supervisor/workspace.ts';
import { printable } from '../../text/printable.ts';
import { type Call, defineCommand } from '../command.ts';
import { exitCodeFor, followToEnd, type PrintEvent } from '../sessions/print.ts';

const hasTerminal = (call: Pick<Call, 'columns' | 'stdinIsTerminal'>): boolean =>
  call.columns !== undefined && call.stdinIsTerminal;

const tuiTargetFor = (workspace: Workspace, { id, name, path }: Project): TuiTarget => ({
  sessions: describeSessions(workspace, sessionsOf(workspace.db, id)),
  projectId: id,
  projectName: name,
  path,
  leader: readSetting(workspace.db, 'leader'),
  saved: tuiStateOf(workspace.db, id),
});

export const up = defineCommand({
  name: 'up',
  summary: 'Open the workspace; `orx` alone does the same',
  args: { path: { value: 'PATH', optional: true } },
  flags: { session: { value: 'ID', completes: 'session', help: "Focus this session's pane" } },
  run(call) {
    const { workspace, args, flags } = call;
    const session = flags.session === undefined ? undefined : findSession(workspace.db, flags.session);
    const folder = resolve(call.cwd, args.path ?? '.');
    const project = session ? projects.require(workspace.db, session.projectId) : projectAround(workspace, folder);
    if (!hasTerminal(call))
      throw new Failure(
        'usage',
        'The workspace needs a terminal. Without one, use `orx --print PROMPT`, or see `orx help`.',
      );
    call.openTui({
      ...tuiTargetFor(workspace, project),
      path: session ? project.path : folder,
      sessionId: session?.id,
    });
  },
});

export const demo = defineCommand({
  name: 'demo',
  summary: 'Watch a scripted agent do a small, real piece of research',
  details: 'It needs no account. With no terminal, it runs to the end and prints the result.',
  args: { path: { value: 'PATH', optional: true } },
  async run(call) {
    const headless = !hasTerminal(call);
    const { project, session } = await prepareDemo(call.workspace, {
      folder: call.args.path && resolve(call.cwd, call.args.path),
      env: call.env,
      headless,
    });
    if (!headless) {
      call.openTui({
        ...tuiTargetFor(call.workspace, project),
        sessionId: session.id,
        beside: { name: 'experiments', argv: ['project', 'view'], args: {}, flags: {} },
      });
      return 0;
    }
    call.note(`The demo is in ${project.path}. Its agent is scripted; its runs and numbers are real.`);
    const emit = ({ type, role, text }: PrintEvent): void =>
      void (type === 'message' && role === 'system' && call.note(String(text).split('\n')[0] ?? ''));
    const result = await followToEnd(call, session, { emit });
    await call.write(`${printable(result.reply ?? '')}\n`);
    return exitCodeFor(result);
  },
  exitCode: (code) => code,
});
