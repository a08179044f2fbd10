import { type Session, sessions } from '../../../store/sessions.ts';
import { describeSpawn, type SpawnSummary } from '../../delegation/describe.ts';
import { branchHeldBy } from '../../delegation/held-branch.ts';
import { MOST_IN_FLIGHT } from '../../delegation/limits.ts';
import { spawnHelper } from '../../delegation/spawn.ts';
import { Failure } from '../../platform/failure.ts';
import { parseAllowance } from '../../sessions/create.ts';
import { findSession } from '../../sessions/find.ts';
import { defineCommand } from '../command.ts';
import { stdinFlag, textOrStdin } from '../text-input.ts';

function notesOn(spawn: SpawnSummary, parent: Session, isFromPerson: boolean): string[] {
  const branch = spawn.commit && branchHeldBy(parent);
  return [
    !spawn.wake
      ? `No report will come, even if the helper fails. \`orx session show ${spawn.sessionId}\` shows how far it is.`
      : isFromPerson
        ? `A report will wake "${parent.title}" when the helper ends.`
        : 'A report will wake you when the helper ends. Go on with other work or end your turn; do not poll.',
    spawn.omission && `The helper's worktree ${spawn.omission}.`,
    !spawn.commit && `There is no commit to make a worktree from, so the helper works directly in ${spawn.worktree}.`,
    branch &&
      `Session ${parent.id} holds the branch ${branch}. The helper starts detached, and needs a node of its own to change that code.`,
  ].filter((line): line is string => Boolean(line));
}

export const agentSpawn = defineCommand({
  name: 'agent spawn',
  summary: 'Hand a task to a helper, a new session with a worktree of its own',
  details: `The helper sees only the task and the parent's last commit, and nothing is merged back. Its report wakes the parent once. A helper cannot spawn, and a session has at most ${MOST_IN_FLIGHT} in flight.`,
  args: { task: { value: 'TASK', optional: true } },
  flags: {
    ...stdinFlag('task'),
    title: { value: 'TEXT', help: 'Its title; otherwise the opening of the task' },
    harness: { value: 'NAME', completes: 'harness', help: "The agent (default: the parent's)" },
    model: { value: 'MODEL', help: "The model (default: the parent's, on the same harness)" },
    'no-wake': { help: 'Send the parent no report, even on failure' },
    'allow-runs': { value: 'N|all', help: "Move this many runs to it from the parent's allowance (default 0)" },
    parent: { value: 'ID', completes: 'session', callers: [], help: 'The session that it works for' },
  },
  callers: ['agent'],
  // The spawn queue then shows the refusal.
  turnsAway: ['helper'],
  async run(call) {
    const { workspace, caller, args, flags, env, note } = call;
    const { db } = workspace;
    const reference = caller.session?.id ?? flags.parent ?? call.focusedSession;
    if (reference === undefined)
      throw new Failure(
        'usage',
        'A helper works for a session, and this command runs outside one. Name it with --parent ID (`orx session list`), or start a session of your own with `orx session new`.',
      );
    const parentId = findSession(db, reference).id;
    const isFromPerson = caller.role === 'person';
    const recorded = await spawnHelper(workspace, parentId, {
      runs: parseAllowance(flags['allow-runs'] ?? '0'),
      brief: await textOrStdin(call, args.task, flags.stdin, 'task'),
      title: flags.title,
      harness: flags.harness,
      model: flags.model?.trim() || undefined,
      wake: !flags['no-wake'],
      isFromPerson,
      env,
    });
    const spawn = describeSpawn(db, recorded);
    for (const line of notesOn(spawn, sessions.require(db, parentId), isFromPerson)) note(line);
    return spawn;
  },
  text: ({ sessionId }) => sessionId,
});
