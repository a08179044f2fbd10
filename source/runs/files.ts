import type { Run } from '../../store/runs.ts';
import type { Paths } from '../platform/paths.ts';

export const runDirectory = (paths: Paths, runId: string): string => `${paths.data}/runs/${runId}`;

/** The snapshot that the command runs in, and writes to. A remote run's files are fetched into it. */
export const workDirectory = (paths: Paths, runId: string): string => `${runDirectory(paths, runId)}/work`;

/** Only ever appended to. Growth is announced under the topic `log`. */
export const logPath = (paths: Paths, runId: string): string => `${runDirectory(paths, runId)}/log`;

export const manifestPath = (paths: Paths, runId: string): string => `${runDirectory(paths, runId)}/manifest.json`;

/** Where a run's command executed: a path on this machine, or `HOST:PATH`. */
export function executedAt(paths: Paths, { id, job }: Run): string {
  return job ? `${job.host && `${job.host}:`}${job.directory}/work` : workDirectory(paths, id);
}

/** The tar file of a commit, which all its runs start from. */
export const snapshotPath = (paths: Paths, commit: string): string => `${paths.data}/snapshots/${commit}.tar`;
