import type { Db } from './database.ts';
import { Table } from './table.ts';

export type SessionState = 'starting' | 'working' | 'idle' | 'needs-you' | 'sleeping' | 'failed' | 'archived';

/** `silent` is a turn that ended with no reply; `blocked` one that a person must unblock, such as after a denied tool. */
export type TurnOutcome = 'replied' | 'silent' | 'interrupted' | 'failed' | 'blocked';

export type Session = {
  id: string;
  projectId: string;
  parentId: string | null;
  /** Stays true when the parent is deleted, so that a helper never gains an agent's rights. */
  isHelper: boolean;
  token: string;
  title: string;
  /** False while the title is a placeholder that the first prompt replaces. */
  hasTitle: boolean;
  harness: string;
  model: string | null;
  effort: string | null;
  serviceTier: string | null;
  permissionMode: string | null;
  headless: boolean;
  /** Runs that it may still launch; null is no limit. */
  allowance: number | null;
  worktree: string;
  /** Where its worktree started; null for a session that works in the project's own folder. */
  baseCommit: string | null;
  /** The uncommitted work that its worktree lacks, as a phrase for the agent. */
  omission: string | null;
  state: SessionState;
  /** Why it is in that state, or what it waits for. */
  detail: string | null;
  pid: number | null;
  conversationId: string | null;
  /** It was stopped on purpose: only a new message or the person resumes it. */
  held: boolean;
  unseen: boolean;
  /** The number of the current or last turn, from 1. */
  turn: number;
  /** A turn is `open` while the agent works, and in `review` until its reply may be released. */
  phase: 'open' | 'review' | 'closed';
  /** How many messages the person has sent, typed ones included. */
  personMessages: number;
  outcome: TurnOutcome | null;
  reply: string | null;
  /** What went wrong in the last turn. */
  problem: string | null;
  retryingSince: number | null;
  createdAt: number;
  /** When its worktree was first ready for a process. From then on it may hold work. */
  startedAt: number | null;
};

export const sessions = new Table<Session>('sessions', {
  booleans: ['isHelper', 'hasTitle', 'headless', 'held', 'unseen'],
});

export const sessionsOf = (db: Db, projectId: string): Session[] =>
  sessions.select(db, 'WHERE projectId = ? ORDER BY rowid', projectId);

export const sessionIdsOf = (db: Db, projectId: string): string[] =>
  db.ids('SELECT id FROM sessions WHERE projectId = ?', projectId);

export const helpersOf = (db: Db, parentId: string): Session[] =>
  sessions.select(db, 'WHERE parentId = ? ORDER BY rowid', parentId);

export const unarchivedSessions = (db: Db): Session[] =>
  sessions.select(db, "WHERE state != 'archived' ORDER BY rowid");

export const sessionWithToken = (db: Db, token: string): Session | undefined =>
  sessions.select(db, 'WHERE token = ?', token)[0];
