import type { Db } from './database.ts';
import { Table } from './table.ts';
import type { TargetSettings } from './targets.ts';

export type RunStatus = 'queued' | 'starting' | 'running' | 'done' | 'failed' | 'cancelled';

/** Where on its backend a run executes, from the flags of `exp run`. */
export type RunTarget = { host?: string; flavor?: string; image?: string; manifest?: string };

/** How to find a run again. It is stored before anything is submitted, and outlasts changes to the target's settings. */
export type JobRecord = {
  /** The ssh host, cluster address or context; empty for this machine. */
  host: string;
  /** The run's directory there. */
  directory: string;
  settings: TargetSettings;
  /** The variables that decide which cluster a name means, such as KUBECONFIG. */
  access: Record<string, string>;
  /** The backend's name for the job, once it is known to be submitted. */
  id?: string;
};

export type Run = {
  id: string;
  projectId: string;
  experimentId: string;
  /** The session that launched it; null for the person. */
  sessionId: string | null;
  status: RunStatus;
  /** Why it waits or ended. */
  reason: string | null;
  exitCode: number | null;
  commit: string;
  command: string;
  /** 0, 1, … for reruns of one commit. */
  repeat: number;
  backend: string;
  target: RunTarget;
  timeoutSeconds: number | null;
  job: JobRecord | null;
  device: string | null;
  /** A session's id or `person`, from the moment a cancel is asked for. */
  cancelledBy: string | null;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
};

export const NEEDS_APPROVAL = 'needs-approval';

export const runs = new Table<Run>('runs', { json: ['target', 'job'] });

/** Newest first. A limit of -1 is none. */
export const newestRunIds = (db: Db, projectId: string, limit: number): string[] =>
  db.ids('SELECT id FROM runs WHERE projectId = ? ORDER BY rowid DESC LIMIT ?', projectId, limit);

export const countRuns = (db: Db, projectId: string): number =>
  db.get<{ count: number }>('SELECT count(*) AS count FROM runs WHERE projectId = ?', projectId)?.count ?? 0;

/** Newest first. */
export const runIdsEndedBy = (db: Db, projectId: string, time: number): string[] =>
  db.ids('SELECT id FROM runs WHERE projectId = ? AND endedAt <= ? ORDER BY rowid DESC', projectId, time);

export const runsOfExperiment = (db: Db, experimentId: string): Run[] =>
  runs.select(db, 'WHERE experimentId = ? ORDER BY rowid DESC', experimentId);

export const runsOfSession = (db: Db, sessionId: string): Run[] =>
  runs.select(db, 'WHERE sessionId = ? ORDER BY rowid', sessionId);

/** Oldest first. */
export const runsInFlight = (db: Db): Run[] =>
  runs.select(db, 'INDEXED BY runsInFlight WHERE endedAt IS NULL ORDER BY rowid');

export const unapprovedRunsOf = (db: Db, sessionId: string): Run[] =>
  runs.select(
    db,
    'INDEXED BY runsInFlight WHERE endedAt IS NULL AND sessionId = ? AND reason = ? ORDER BY rowid',
    sessionId,
    NEEDS_APPROVAL,
  );

export const recentRuns = (
  db: Db,
  projectId: string,
  limit: number,
): { id: string; slug: string; status: RunStatus }[] =>
  db.all(
    'SELECT runs.id, slug, status FROM runs JOIN experiments ON experiments.id = experimentId WHERE runs.projectId = ? ORDER BY runs.rowid DESC LIMIT ?',
    projectId,
    limit,
  );
