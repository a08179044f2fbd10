/** Who is to be woken when a run ends, and who already knows that it has. */
import type { Db } from './database.ts';
import { type Run, runs } from './runs.ts';

export function addWake(db: Db, runId: string, sessionId: string): void {
  db.run('INSERT OR IGNORE INTO wakes (runId, sessionId) VALUES (?, ?)', runId, sessionId);
  db.announce('wakes', sessionId);
}

/** Removes a run's wakes and returns their sessions. */
export function takeWakes(db: Db, runId: string): string[] {
  const sessionIds = db
    .all<{ sessionId: string }>('DELETE FROM wakes WHERE runId = ? RETURNING sessionId', runId)
    .map((wake) => wake.sessionId);
  for (const sessionId of sessionIds) db.announce('wakes', sessionId);
  return sessionIds;
}

export function dropWakesOf(db: Db, sessionId: string): void {
  db.run('DELETE FROM wakes WHERE sessionId = ?', sessionId);
  db.announce('wakes', sessionId);
}

export const runsAwaitedBy = (db: Db, sessionId: string): Run[] =>
  runs.select(db, 'JOIN wakes ON wakes.runId = runs.id WHERE wakes.sessionId = ?', sessionId);

/** A listener is a session's id or `person`. */
export function markTold(db: Db, listener: string, runId: string): void {
  db.run('INSERT OR IGNORE INTO told (listener, runId) VALUES (?, ?)', listener, runId);
}

export const noteEnding = (db: Db, runId: string): void => void db.run('INSERT INTO endings (runId) VALUES (?)', runId);

/** In the order of their ending; for a session, since it began. A wake-up that still waits in its inbox has told it nothing. */
export const untoldRunIds = (db: Db, projectId: string, listener: string): string[] =>
  db.ids(
    `SELECT id FROM runs JOIN endings ON endings.runId = runs.id
    WHERE +projectId = ? AND ordinal > coalesce((SELECT since FROM listeners WHERE sessionId = ?), 0) AND (
      NOT EXISTS (SELECT 1 FROM told WHERE listener = ? AND told.runId = runs.id)
      OR 'run:' || runs.id IN (SELECT subject FROM messages WHERE sessionId = ? AND state = 'queued')
    ) ORDER BY ordinal`,
    projectId,
    listener,
    listener,
    listener,
  );
