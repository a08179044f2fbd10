import type { Db } from './database.ts';
import { Table } from './table.ts';

/** Neither JSON nor SQLite holds a NaN. */
export type StoredValue = number | 'nan' | 'inf' | '-inf';

/** What a run's log says of the project's metric, under the run's id. It is kept current while the run goes on. */
export type Result = {
  id: string;
  isAnswer: boolean;
  /** The metric that the log was read for. */
  metric: string | null;
  /** Its last value; null when the log has none, or several series. */
  value: StoredValue | null;
  line: number | null;
  seriesCount: number;
  sparkline: string;
  /** The node that took over the commits made while this run was in flight. */
  childId: string | null;
};

export const results = new Table<Result>('results', { booleans: ['isAnswer'], json: ['value'] });

/** The ids of those that were read for another metric than the project's, by node and oldest first. */
export const staleRunsOf = (db: Db, projectId: string, metric: string | null): [nodeId: string, runIds: string[]][] =>
  db
    .all<{ experimentId: string; ids: string }>(
      `SELECT experimentId, json_group_array(id ORDER BY runs.rowid) AS ids FROM runs JOIN results USING (id)
       WHERE projectId = ? AND metric IS NOT ? GROUP BY experimentId ORDER BY min(runs.rowid)`,
      projectId,
      metric,
    )
    .map(({ experimentId, ids }) => [experimentId, JSON.parse(ids)]);
