import type { Db } from '../../store/database.ts';
import { experiments } from '../../store/experiments.ts';
import { messagesIn } from '../../store/messages.ts';
import { NEEDS_APPROVAL, unapprovedRunsOf } from '../../store/runs.ts';
import type { Session } from '../../store/sessions.ts';
import { spawnsInFlightOf } from '../../store/spawns.ts';
import { runsAwaitedBy } from '../../store/wakes.ts';
import { describeRun, type RunSummary } from '../runs/describe.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { countOf } from '../text/phrases.ts';

const SHOWN = [
  'id',
  'projectId',
  'title',
  'harness',
  'model',
  'effort',
  'serviceTier',
  'permissionMode',
  'state',
  'detail',
  'parentId',
  'worktree',
  'pid',
  'unseen',
  'outcome',
  'createdAt',
] as const;
type Shown = Pick<Session, (typeof SHOWN)[number]>;

export type Approval = RunSummary & { experimentTitle: string };

/** A session as commands show it. It never holds the token. */
export type SessionSummary = Shown & {
  allowance: number | 'all';
  /** Messages that wait in its inbox. */
  queued: number;
  /** What it waits for, such as `1 run`. */
  awaits: string | null;
  /** Its runs that wait for approval, oldest first. */
  approvals: Approval[];
  marks: string[];
};

function awaitedBy(db: Db, sessionId: string): string | null {
  const runs = runsAwaitedBy(db, sessionId);
  if (runs.some(({ reason }) => reason === NEEDS_APPROVAL)) return 'approval';
  const counts = Object.entries({
    run: runs.length,
    helper: spawnsInFlightOf(db, sessionId).filter(({ wake }) => wake).length,
  });
  return counts.flatMap(([noun, count]) => (count > 0 ? countOf(count, noun) : [])).join(' and ') || null;
}

export function describeSession({ db, paths, features }: Workspace, session: Session): SessionSummary {
  const { id } = session;
  const shown: Partial<Record<keyof Shown, unknown>> = {};
  for (const name of SHOWN) shown[name] = session[name];
  return Object.assign(shown as Shown, {
    allowance: session.allowance ?? ('all' as const),
    queued: messagesIn(db, id, 'queued').length,
    awaits: awaitedBy(db, id),
    approvals: unapprovedRunsOf(db, id).map((run) => ({
      ...describeRun(paths, run),
      experimentTitle: experiments.require(db, run.experimentId).title,
    })),
    marks: features.flatMap((feature) => feature.sessionMark?.(session) ?? []),
  });
}

/** Each helper follows its parent. */
function inFamilyOrder(all: Session[]): Session[] {
  const ids = new Set(all.map(({ id }) => id));
  const families = new Map<string, Session[]>();
  for (const session of all) {
    const head = session.parentId && ids.has(session.parentId) ? session.parentId : session.id;
    families.set(head, [...(families.get(head) ?? []), session]);
  }
  return [...families.values()].flat();
}

export const describeSessions = (workspace: Workspace, all: Session[]): SessionSummary[] =>
  inFamilyOrder(all).map((session) => describeSession(workspace, session));
