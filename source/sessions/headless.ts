/** Follows a headless session until it, its helpers and its wake-ups are all finished. */

import { NEEDS_APPROVAL, type Run, runsOfSession } from '../../store/runs.ts';
import { helpersOf, type Session, sessions } from '../../store/sessions.ts';
import { dropWakesOf, runsAwaitedBy } from '../../store/wakes.ts';
import { within } from '../platform/deadline.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { Agents } from './agents.ts';
import { stopSession } from './dismiss.ts';
import { hasPendingWork } from './turns.ts';

export type HeadlessOutcome = 'finished' | 'failed' | 'silent' | 'interrupted' | 'needs-you' | 'timeout';
export type Verdict = { outcome: HeadlessOutcome; problem?: string };

const familyOf = ({ db }: Workspace, sessionId: string): Session[] => [
  sessions.require(db, sessionId),
  ...helpersOf(db, sessionId),
];

export const runsOfFamily = (workspace: Workspace, sessionId: string): Run[] =>
  familyOf(workspace, sessionId).flatMap(({ id }) => runsOfSession(workspace.db, id));

/** What only a person could unblock. */
function obstacleOf(workspace: Workspace, session: Session): string | undefined {
  const canStillMove = session.outcome === 'blocked' && hasPendingWork(workspace, session);
  if (session.state === 'needs-you' && !canStillMove)
    return `${session.isHelper ? `Helper ${session.id}: ` : ''}${session.detail}`;
  const unapproved =
    session.phase === 'closed' &&
    runsAwaitedBy(workspace.db, session.id).find(({ reason }) => reason === NEEDS_APPROVAL);
  if (!unapproved) return undefined;
  return `Run ${unapproved.id} needs approval. Approve it with \`orx exp approve ${unapproved.experimentId}\`, or pass --allow-runs N next time.`;
}

function awaitEnd(workspace: Workspace, sessionId: string, signal: AbortSignal): Promise<Verdict> {
  let denial: string | undefined;
  return workspace.until((): Verdict | undefined => {
    const session = sessions.require(workspace.db, sessionId);
    if (session.outcome === 'blocked') denial = session.problem ?? undefined;
    const family = familyOf(workspace, sessionId);
    const obstacle = family.map((member) => obstacleOf(workspace, member)).find(Boolean);
    if (obstacle) return { outcome: 'needs-you', problem: obstacle };
    if (family.some((member) => hasPendingWork(workspace, member))) return undefined;
    if (denial) return { outcome: 'needs-you', problem: denial };
    if (session.outcome === 'replied' && !session.held) return { outcome: 'finished' };
    if (session.outcome === 'failed') return { outcome: 'failed', problem: `The session failed: ${session.problem}` };
    if (session.outcome === 'silent')
      return { outcome: 'silent', problem: 'The agent ended its turn with no reply, so the task is unconfirmed.' };
    return { outcome: 'interrupted', problem: 'The session was interrupted before it finished.' };
  }, signal);
}

export function awaitVerdict(
  workspace: Workspace,
  sessionId: string,
  interrupted: AbortSignal,
  timeoutSeconds?: number,
): Promise<Verdict> {
  const follow = (signal: AbortSignal): Promise<Verdict> =>
    awaitEnd(workspace, sessionId, signal).catch((error: unknown): Verdict => {
      if (!interrupted.aborted) throw error;
      return { outcome: 'interrupted', problem: 'Interrupted.' };
    });
  if (timeoutSeconds === undefined) return follow(interrupted);
  const late = (): Verdict => ({ outcome: 'timeout', problem: `Timed out after ${timeoutSeconds} s.` });
  return within({ ms: timeoutSeconds * 1000, late, signal: interrupted }, follow);
}

/** Nobody is listening any more, so nothing may start a paid turn. The session can be opened in the TUI afterwards. */
export async function putAway(workspace: Workspace, sessionId: string): Promise<void> {
  const { db } = workspace;
  const family = familyOf(workspace, sessionId);
  for (const { id } of family) dropWakesOf(db, id);
  const [session] = family;
  if (session) await stopSession(workspace, session);
  if (session?.state === 'failed') sessions.update(db, sessionId, { state: 'failed', detail: session.detail });
  await Promise.all(helpersOf(db, sessionId).map(({ id }) => workspace.use(Agents).reclaim(id)));
  for (const { id } of familyOf(workspace, sessionId)) sessions.update(db, id, { headless: false, held: true });
}
