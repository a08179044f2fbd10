import type { Db } from './database.ts';
import { KeptTable } from './kept-table.ts';
import type { StoredValue } from './results.ts';
import type { RunStatus } from './runs.ts';

/** The answers that one run command gave at a node's frozen commit. The other fields are the latest answer's. */
export type Measurement = {
  command: string;
  values: StoredValue[];
  runId: string;
  line: number | null;
  sparkline: string;
  durationMs: number | null;
  device: string | null;
  /** The runs whose logs hold several series of the metric. */
  ambiguousRuns: string[];
};

/** A node's ended runs in brief, so that the tree is drawn without reading them. */
export type Tally = {
  metric: string | null;
  runCount: number;
  /** How many of the latest runs in a row answered nothing. */
  unanswered: number;
  latest: { id: string; status: RunStatus; reason: string | null } | null;
  measurements: Measurement[];
};

export type Experiment = {
  id: string;
  projectId: string;
  parentId: string | null;
  slug: string;
  title: string;
  description: string;
  branch: string;
  /** The commit that it is frozen at; until then, the last one that orx saw on its branch. */
  commit: string;
  /** Where its branch began. */
  baseCommit: string;
  frozen: boolean;
  /** Where a frozen node's branch was last seen instead of at its commit: another commit, or `deleted`. */
  movedTo: string | null;
  /** The protected files in which it differs from the baseline. */
  protectedChanges: string[];
  tally: Tally;
  createdAt: number;
};

export const experiments = new KeptTable<Experiment>('experiments', {
  booleans: ['frozen'],
  json: ['protectedChanges', 'tally'],
});

export const experimentsOf = (db: Db, projectId: string): Experiment[] =>
  experiments.withIds(db, db.ids('SELECT id FROM experiments WHERE projectId = ? ORDER BY rowid', projectId));

/** The node and its ancestors, the root first. */
export function lineageOf(db: Db, id: string): Experiment[] {
  const line = [experiments.require(db, id)];
  for (let parentId = line[0]?.parentId; parentId; parentId = line.at(-1)?.parentId)
    line.push(experiments.require(db, parentId));
  return line.reverse();
}

export const experimentWithSlug = (db: Db, projectId: string, slug: string): Experiment | undefined =>
  experiments.select(db, 'WHERE projectId = ? AND slug = ?', projectId, slug)[0];

/** Oldest first. */
export const rootsOf = (db: Db, projectId: string): Experiment[] =>
  experiments.select(db, 'WHERE projectId = ? AND parentId IS NULL ORDER BY rowid', projectId);

export const childrenOf = (db: Db, { id, projectId }: Experiment): Experiment[] =>
  experiments.select(db, 'WHERE projectId = ? AND parentId = ? ORDER BY rowid', projectId, id);

export const hasFrozen = (db: Db, projectId: string, among: 'all' | 'children'): boolean =>
  db.get(
    `SELECT 1 FROM experiments WHERE projectId = ? AND frozen${among === 'all' ? '' : ' AND parentId IS NOT NULL'}`,
    projectId,
  ) !== undefined;

export const slugsOf = (db: Db, projectId: string): string[] =>
  db.ids('SELECT slug FROM experiments WHERE projectId = ?', projectId);
