/** The manifest's work on whole files, which `manifest.worker.ts` does off the main thread when they are large. */

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chunksOf } from '../../platform/chunks.ts';
import { changesBetween, parseInventory } from './inventory.ts';
import { LOG_ENTRY, type Manifest, type ManifestFile } from './manifest.ts';

export type Digest = Pick<ManifestFile, 'bytes' | 'sha256'>;

/** Null for a file that cannot be read. */
function digestOf(file: string): Digest | null {
  const hash = createHash('sha256');
  let bytes = 0;
  try {
    for (const chunk of chunksOf(file)) {
      hash.update(chunk);
      bytes += chunk.length;
    }
  } catch {
    return null;
  }
  return { bytes, sha256: hash.digest('hex') };
}

const digests = (files: string[]): (Digest | null)[] => files.map(digestOf);

export async function saveManifest(file: string, manifest: Manifest): Promise<void> {
  await writeFile(`${file}.new`, `${JSON.stringify(manifest, null, 2)}\n`);
  await rename(`${file}.new`, file);
}

async function write({
  directory,
  file,
  run,
}: {
  directory: string;
  file: string;
  run: Manifest['run'];
}): Promise<void> {
  const inventory = join(directory, 'inventory');
  const [before, after] = parseInventory(existsSync(inventory) ? await readFile(inventory, 'utf8') : '');
  const listed = after?.files.get(LOG_ENTRY);
  const log = listed ?? digestOf(join(directory, 'log'));
  const changes =
    before && after ? changesBetween(before, after) : { files: [], summarised: [], removed: [], unreadable: [] };
  await saveManifest(file, {
    schemaVersion: 1,
    run,
    ...changes,
    files: [...(log ? [{ path: LOG_ENTRY, ...log }] : []), ...changes.files.filter(({ path }) => path !== LOG_ENTRY)],
    isComplete: listed !== undefined || run.startedAt === null,
  });
}

const listedFiles = (listing: string): Map<string, ManifestFile> => parseInventory(listing)[0]?.files ?? new Map();

export const manifestTasks = { digests, listedFiles, write };
