import type { Db } from '../../store/database.ts';
import { reviews } from '../../store/reviews.ts';
import type { Finding } from './finding.ts';

/** The findings of the session's last checked turn: those of its reply, and of the reports that the session wrote. */
export const findingsOf = (db: Db, sessionId: string): Finding[] =>
  (reviews.get(db, sessionId)?.findings ?? []) as Finding[];
