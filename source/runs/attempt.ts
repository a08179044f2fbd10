/** Takes one run from wherever it stands to its end. Each step is recorded, so that the next attempt can go on from there. */

import { existsSync } from 'node:fs';
import { appendFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type JobRecord, type Run, runs } from '../../store/runs.ts';
import type { RunEnding } from '../experiments/conclude.ts';
import { concludeRun } from '../experiments/conclude.ts';
import { explain, Failure } from '../platform/failure.ts';
import { Environments } from '../supervisor/environments.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { backendNamed } from './backends/registry.ts';
import { endingOf } from './ending.ts';
import { runDirectory } from './files.ts';
import { Job, requireKeys } from './job.ts';
import { readManifest } from './manifest/manifest.ts';
import { recordManifest } from './manifest/record.ts';
import { outputsOf } from './manifest/verify.ts';
import { fetchFiles } from './outputs.ts';
import { settingsOf } from './targets.ts';
import { readWrapperState } from './wrapper.ts';

/** Trouble that passes: the run waits, and has not failed. */
export const isPassing = (error: unknown): error is Failure =>
  error instanceof Failure && (error.kind === 'unreachable' || error.kind === 'needsPerson');

async function locate(workspace: Workspace, run: Run, signal: AbortSignal): Promise<JobRecord> {
  const backend = backendNamed(run.backend);
  const { host = '' } = run.target;
  const settings = settingsOf(workspace.db, run);
  requireKeys(workspace, run.id, backend.execute && [...(settings.secrets ?? []), ...(backend.keys ?? [])]);
  const { env } = workspace.use(Environments).recall(run.id);
  const { root, ...found } = await backend.connect({ workspace, host, settings, env, signal, run });
  const access = Object.fromEntries(backend.access.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
  return { host, settings, access, directory: `${root}/${run.id}`, ...found };
}

/** Where the files go with the job, they are fetched first. Returns what could not be. */
async function release(job: Job): Promise<string | undefined> {
  const backend = backendNamed(job.run.backend);
  if (!backend.release) return undefined;
  const outputs = outputsOf(await readManifest(job.workspace.paths, job.run));
  const faults = await fetchFiles(job, outputs).catch((error: unknown) => {
    if (isPassing(error) || !(error instanceof Failure)) throw error;
    return outputs;
  });
  await backend.release(job);
  return faults.length > 0 ? 'its job was gone before its files could be fetched' : undefined;
}

async function conclude(
  workspace: Workspace,
  runId: string,
  ending: RunEnding,
  signal: AbortSignal,
  job?: Job,
): Promise<void> {
  await recordManifest(workspace, runs.require(workspace.db, runId), ending);
  const loss = job && (await release(job));
  signal.throwIfAborted();
  await concludeRun(workspace, runId, { ...ending, reason: ending.reason ?? loss });
}

/** Returns the job once it is submitted, or the ending of a run that never will be. */
async function begin(workspace: Workspace, run: Run, signal: AbortSignal): Promise<Job | RunEnding> {
  const { db } = workspace;
  const backend = backendNamed(run.backend);
  if (!run.job && run.cancelledBy) return { status: 'cancelled' };
  const record = run.job ?? (await locate(workspace, run, signal));
  signal.throwIfAborted();
  if (!run.job) runs.update(db, run.id, { job: record, status: 'starting', reason: null });
  const job = new Job(workspace, run, record, workspace.use(Environments).recall(run.id).env, signal);
  if (existsSync(join(job.mirror, 'exit'))) return job;
  if (run.cancelledBy) return (await backend.cancel(job)) ? job : { status: 'cancelled' };
  if (record.id === undefined) {
    record.id = await backend.submit(job);
    signal.throwIfAborted();
    runs.update(db, run.id, { job: record });
  }
  return job;
}

/** Throws when the run must be attempted again. */
export async function attemptRun(workspace: Workspace, run: Run, signal: AbortSignal): Promise<void> {
  const directory = runDirectory(workspace.paths, run.id);
  await mkdir(directory, { recursive: true });
  await Promise.all(['log', 'state'].map((name) => appendFile(join(directory, name), '')));
  const job = await begin(workspace, run, signal).catch((error: unknown): RunEnding => {
    if (isPassing(error) || signal.aborted || run.cancelledBy) throw error;
    return { status: 'failed', reason: explain(error) };
  });
  if (!(job instanceof Job)) return conclude(workspace, run.id, job, signal);

  const backend = backendNamed(run.backend);
  const cause = existsSync(join(directory, 'exit')) ? undefined : await backend.observe(job);
  job.waitsFor = job.trouble = undefined;
  job.report();
  job.announceLog();
  const ending = endingOf(runs.require(workspace.db, run.id), readWrapperState(directory), cause);
  await conclude(workspace, run.id, ending, signal, job);
}
