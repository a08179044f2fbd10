/** The commands that show sessions. */

import { sessionsOf, unarchivedSessions } from '../../../store/sessions.ts';
import { transcriptOf } from '../../../store/transcript.ts';
import { describeSession, describeSessions, type SessionSummary } from '../../sessions/describe.ts';
import { findSession } from '../../sessions/find.ts';
import { worktreeDiff } from '../../sessions/worktree.ts';
import { Panes } from '../../terminal/panes.ts';
import { opening } from '../../text/printable.ts';
import { formatFields, formatTable } from '../../text/table.ts';
import { ANY_READER, defineCommand } from '../command.ts';
import { sessionArgument } from './options.ts';

const remarkOn = ({ detail, awaits, marks }: SessionSummary): string =>
  [detail && opening(detail, 100), awaits && `waits for ${awaits}`, ...marks].filter(Boolean).join('; ');

export const sessionFields = (session: SessionSummary): string =>
  formatFields({
    session: session.id,
    title: session.title,
    harness: [session.harness, session.model, session.permissionMode].filter(Boolean).join(', '),
    state: session.state,
    detail: session.detail,
    'waits for': session.awaits,
    parent: session.parentId,
    worktree: session.worktree,
    'runs allowed': session.allowance,
    'in inbox': session.queued || null,
  });

export const sessionList = defineCommand({
  name: 'session list',
  summary: "List the project's sessions",
  flags: { all: { help: 'Those of every project, without the archived ones' } },
  callers: ANY_READER,
  run: ({ workspace, flags, project }) =>
    describeSessions(workspace, flags.all ? unarchivedSessions(workspace.db) : sessionsOf(workspace.db, project().id)),
  text: (all) =>
    all.length === 0
      ? 'No sessions yet. Start one with `orx session new`, or run `orx`.'
      : formatTable([
          ['ID', 'STATE', 'HARNESS', 'TITLE'],
          ...all.map((session) => [
            session.id,
            session.state,
            session.harness,
            `${session.parentId ? '└ ' : ''}${session.title}`,
            remarkOn(session),
          ]),
        ]),
});

export const sessionShow = defineCommand({
  name: 'session show',
  summary: 'Show a session and its transcript',
  args: sessionArgument,
  callers: ANY_READER,
  run({ workspace, args }) {
    const session = findSession(workspace.db, args.session);
    return { ...describeSession(workspace, session), transcript: transcriptOf(workspace.db, session.id) };
  },
  text: (session) =>
    [sessionFields(session), ...session.transcript.map(({ role, text }) => `── ${role}\n${text}`)].join('\n\n'),
});

export const sessionScreen = defineCommand({
  name: 'session screen',
  summary: "Print a session's pane as text",
  args: sessionArgument,
  flags: { scrollback: { help: 'With the lines that have scrolled off' } },
  callers: ANY_READER,
  view: 'scrollback',
  run: ({ workspace, args, flags }) => ({
    lines: workspace
      .use(Panes)
      .screenOf(findSession(workspace.db, args.session).id)
      .emulator.lines({ withScrollback: flags.scrollback }),
  }),
  text: ({ lines }) => lines.join('\n'),
});

export const sessionDiff = defineCommand({
  name: 'session diff',
  summary: "Show what changed in a session's worktree since it began",
  args: sessionArgument,
  callers: ANY_READER,
  view: 'diff',
  async run({ workspace, args, note }) {
    const session = findSession(workspace.db, args.session);
    const diff = await worktreeDiff(session, 'patch');
    if (diff === '')
      note(
        session.baseCommit
          ? 'Nothing has changed in its worktree.'
          : `It works in ${session.worktree} itself, and has no worktree to compare.`,
      );
    return { diff };
  },
  text: ({ diff }) => diff,
});
