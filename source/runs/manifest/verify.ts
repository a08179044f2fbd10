/** Whether a run's files are still the ones that its manifest describes. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from '../../../store/runs.ts';
import type { Paths } from '../../platform/paths.ts';
import { logPath, manifestPath, workDirectory } from '../files.ts';
import { LOG_ENTRY, type Manifest, type ManifestFile, readManifest } from './manifest.ts';
import { manifestWorker } from './record.ts';
import { type Digest, manifestTasks } from './tasks.ts';

export type Fault = { path: string; fault: 'changed' | 'missing' };

const SMALL_BYTES = 2 ** 20;

export const faultOf = (file: ManifestFile, found?: Digest | null): Fault[] =>
  found?.sha256 === file.sha256 ? [] : [{ path: file.path, fault: found ? 'changed' : 'missing' }];

/** Checks the files, or their fetched copies, on this machine. */
export async function faultsHere(paths: Paths, runId: string, files: ManifestFile[]): Promise<Fault[]> {
  const located = files.map(({ path }) => join(workDirectory(paths, runId), path));
  const isSmall =
    files.length < 20 &&
    located.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0) < SMALL_BYTES;
  const found = await (isSmall ? manifestTasks.digests(located) : manifestWorker.run('digests', located));
  return files.flatMap((file, index) => faultOf(file, found[index]));
}

export const outputsOf = (manifest: Manifest): ManifestFile[] =>
  manifest.files.filter(({ path }) => path !== LOG_ENTRY);

const verifiedLogs = new Map<string, string>();

/** `unsealed` while the run is in flight, and where its manifest is gone. A log is hashed again only once it is touched. */
export async function logIntegrity(paths: Paths, run: Run): Promise<'intact' | 'changed' | 'missing' | 'unsealed'> {
  if (run.endedAt === null) return 'unsealed';
  const stamp = [logPath(paths, run.id), manifestPath(paths, run.id)]
    .map((file) => statSync(file, { throwIfNoEntry: false, bigint: true }))
    .map((status) => `${status?.ino} ${status?.size} ${status?.ctimeNs}`)
    .join();
  if (verifiedLogs.get(run.id) === stamp) return 'intact';
  const manifest = await readManifest(paths, run).catch(() => undefined);
  const entry = manifest?.files.find(({ path }) => path === LOG_ENTRY);
  if (!entry) return 'unsealed';
  const [found] = await faultsHere(paths, run.id, [entry]);
  if (!found) verifiedLogs.set(run.id, stamp);
  return found?.fault ?? 'intact';
}
