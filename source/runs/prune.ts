/** Frees the disk that ended runs and cached snapshots take. Logs and manifests stay. */

import { existsSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { quote } from 'shlex';
import { type Run, runs, runsInFlight } from '../../store/runs.ts';
import { explain } from '../platform/failure.ts';
import { REMOVAL, removeFolders } from '../platform/folders.ts';
import type { Environment, Paths } from '../platform/paths.ts';
import { slicesOf } from '../platform/slices.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { executedAt, manifestPath, runDirectory, snapshotPath, workDirectory } from './files.ts';
import { readManifest } from './manifest/manifest.ts';
import { saveManifest } from './manifest/tasks.ts';
import { outputsOf } from './manifest/verify.ts';
import { executeFor, remoteJobOf } from './outputs.ts';
import { runProgram, textOf } from './remote/program.ts';
import { snapshotOf } from './remote/staging.ts';

/** `bytes` counts only outputs for a directory on another machine. `problem` says why it is still there. */
export type Pruned = { runId: string | null; path: string; bytes: number; problem?: string };

export type PruneRequest = { env: Environment; signal: AbortSignal; deletes: boolean };

/** Starting a program takes longer than measuring or removing a small run, so each start serves this many. */
const AT_ONCE = 500;
const PATIENCE_MS = 3_600_000;

/** By id, for the runs that have a work directory on this machine. */
async function sizesHere(paths: Paths, ids: string[], { env, signal }: PruneRequest): Promise<Map<string, number>> {
  const script = 'cd "$0" && du -skl "$@" 2>/dev/null; true';
  const argv = ['sh', '-c', script, runDirectory(paths, ''), ...ids.map((id) => `${id}/work`)];
  const listing = await runProgram(argv, { env, signal, patienceMs: PATIENCE_MS });
  return new Map([...listing.matchAll(/^(\d+)\s+(.+)\/work$/gm)].map(([, size, id = '']) => [id, Number(size) * 1024]));
}

/** `bytesHere` is undefined for a run that had no files on this machine. */
async function pruneRun(workspace: Workspace, run: Run, request: PruneRequest, bytesHere?: number): Promise<Pruned[]> {
  const { env, signal, deletes } = request;
  const { paths } = workspace;
  const remote = remoteJobOf(workspace, run, env, signal);
  const needsManifest = remote || (deletes && bytesHere !== undefined);
  const manifest = needsManifest ? await readManifest(paths, run).catch(() => undefined) : undefined;
  const work = workDirectory(paths, run.id);
  const job = manifest?.prunedAt ? undefined : remote;
  const places: (Pruned & { remove(): Promise<unknown> })[] = [];
  if (job) {
    const { directory } = job.record;
    const script = `[ -d ${quote(directory)} ] || exit 0\nrm -f ${quote(`${directory}/${snapshotOf(run)}`)}\nset -- ${quote(directory)}\n${REMOVAL}`;
    const bytes = manifest
      ? [...outputsOf(manifest), ...manifest.summarised].reduce((sum, file) => sum + file.bytes, 0)
      : 0;
    places.push({ runId: run.id, path: executedAt(paths, run), bytes, remove: () => textOf(executeFor(job, script)) });
  }
  if (bytesHere !== undefined) {
    const remove = async (): Promise<unknown> => existsSync(work) && removeFolders(work);
    places.push({ runId: run.id, path: work, bytes: bytesHere, remove });
  }
  const pruned: Pruned[] = [];
  for (const { remove, ...place } of places) {
    const problem = deletes ? await remove().then(() => undefined, explain) : undefined;
    pruned.push({ ...place, problem });
  }
  if (deletes && manifest && pruned.length > 0 && pruned.every(({ problem }) => !problem))
    await saveManifest(manifestPath(paths, run.id), { ...manifest, prunedAt: Date.now() });
  return pruned;
}

export async function pruneRuns(workspace: Workspace, endedIds: string[], request: PruneRequest): Promise<Pruned[]> {
  const pruned: Pruned[] = [];
  const { paths } = workspace;
  const commits = new Set<string>();
  for await (const ids of slicesOf(endedIds, AT_ONCE)) {
    request.signal.throwIfAborted();
    const sizes = await sizesHere(paths, ids, request);
    // What this leaves is tried again alone, which gives the reason.
    if (request.deletes)
      await removeFolders(...[...sizes.keys()].map((id) => workDirectory(paths, id))).catch(() => {});
    for (const run of runs.withIds(workspace.db, ids)) {
      commits.add(run.commit);
      pruned.push(...(await pruneRun(workspace, run, request, sizes.get(run.id))));
    }
  }
  for (const commit of commits) {
    const path = snapshotPath(paths, commit);
    const status = await stat(path).catch(() => undefined);
    if (!status || runsInFlight(workspace.db).some((run) => run.commit === commit)) continue;
    if (request.deletes) await rm(path, { force: true });
    pruned.push({ runId: null, path, bytes: status.size });
  }
  return pruned;
}
