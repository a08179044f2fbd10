import type { Db } from './database.ts';
import { Table } from './table.ts';

/** The evidence check of a session's last replied turn. Its id is the session's. */
export type Review = {
  id: string;
  turn: number;
  /** Which request for a correction this turn caused, from 1; 0 if its reply was released. */
  corrections: number;
  faults: number;
  findings: unknown[];
};

export const reviews = new Table<Review>('reviews', { json: ['findings'] });

/** Without reading the findings, since every session list asks. */
export const faultCountOf = (db: Db, sessionId: string): number =>
  db.get<Pick<Review, 'faults'>>('SELECT faults FROM reviews WHERE id = ?', sessionId)?.faults ?? 0;

/** Who wrote the version of a file in the artifacts folder that dates from `changedAt`. Its id is the path. */
export type Report = { id: string; sessionId: string; changedAt: number };

export const reports = new Table<Report>('reports');

/** `endedAt` is null while the turn is open. */
export type TurnSpan = { sessionId: string; turn: number; startedAt: number; endedAt: number | null };

/** Records that `openTurn` is under way, and that the session's other turns are over. */
export function noteOpenTurn(db: Db, sessionId: string, openTurn: number | null): void {
  const now = Date.now();
  db.run(
    'UPDATE turnSpans SET endedAt = ? WHERE sessionId = ? AND endedAt IS NULL AND turn IS NOT ?',
    now,
    sessionId,
    openTurn,
  );
  if (openTurn !== null) db.run('INSERT OR IGNORE INTO turnSpans VALUES (?, ?, ?, NULL)', sessionId, openTurn, now);
}

export const turnsAfter = (db: Db, sessionId: string, turn: number): TurnSpan[] =>
  db.all('SELECT * FROM turnSpans WHERE sessionId = ? AND turn > ? ORDER BY turn', sessionId, turn);

/** The turns of a project's sessions that reach `since` or later. */
export const turnsSince = (db: Db, projectId: string, since: number): TurnSpan[] =>
  db.all(
    'SELECT turnSpans.* FROM sessions JOIN turnSpans ON sessionId = id WHERE projectId = ? AND (endedAt IS NULL OR endedAt >= ?)',
    projectId,
    since,
  );

/** Page 0 stands for the paper as a whole. */
export function vouchFor(db: Db, sessionId: string, paperId: string, pages: number[]): void {
  for (const page of [0, ...pages])
    db.run('INSERT OR IGNORE INTO vouchedPages VALUES (?, ?, ?)', sessionId, paperId, page);
}

/** The pages that a session's helpers cited, and that passed the check. */
export const vouchedPages = (db: Db, sessionId: string, paperId: string): number[] =>
  db
    .all<{ page: number }>('SELECT page FROM vouchedPages WHERE sessionId = ? AND paperId = ?', sessionId, paperId)
    .map(({ page }) => page);
