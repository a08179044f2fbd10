/** Writes the manifest of a run that has ended. The wrapper has already hashed its files, where they are. */

import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from '../../../store/runs.ts';
import type { RunEnding } from '../../experiments/conclude.ts';
import type { Environment } from '../../platform/paths.ts';
import { TaskWorker } from '../../platform/task-worker.ts';
import { Environments } from '../../supervisor/environments.ts';
import type { Workspace } from '../../supervisor/workspace.ts';
import { manifestPath, runDirectory, workDirectory } from '../files.ts';
import { manifestTasks } from './tasks.ts';

export const manifestWorker = new TaskWorker<typeof manifestTasks>('manifest');

/** Below this, the work takes less time than starting a thread. */
const SMALL_BYTES = 100_000;
const SECRET_NAME = /(^|[_-])(key|apikey|token|secret|password|passwd|credentials)$/i;

/** A command may spell out a key: `HF_TOKEN=… python`, `--api-key …`, or a URL with a password. */
export function withoutSecrets(command: string, env: Environment, named: string[] = []): string {
  const values = Object.entries(env).flatMap(([name, value = '']) =>
    (named.includes(name) || SECRET_NAME.test(name)) && value.length >= 8 ? [value] : [],
  );
  return values
    .reduce((text, value) => text.replaceAll(value, '[secret]'), command)
    .replace(
      /(?<![\w-])(--[\w-]+[= ]|[\w.]+=)(?=(['"]?)([\w+/.~=-]{12,})\2)\2\3\2/g,
      (whole, lead: string, _quote, value: string) =>
        SECRET_NAME.test(lead.slice(0, -1)) && (/\d/.test(value) || /^[A-Z_]+=$/.test(lead))
          ? `${lead}[secret]`
          : whole,
    )
    .replace(/(:\/\/[^\s/:@]+:)[^\s/@$]+@/g, '$1[secret]@');
}

export async function recordManifest(workspace: Workspace, run: Run, ending: RunEnding): Promise<void> {
  const { paths } = workspace;
  const directory = runDirectory(paths, run.id);
  const sizeOf = (name: string): number | undefined => statSync(join(directory, name), { throwIfNoEntry: false })?.size;
  const request = {
    directory,
    file: manifestPath(paths, run.id),
    run: {
      id: run.id,
      command: withoutSecrets(run.command, workspace.use(Environments).recall(run.id).env, run.job?.settings.secrets),
      commit: run.commit,
      device: run.device,
      status: ending.status,
      exitCode: ending.exitCode ?? null,
      backend: run.backend,
      host: run.job?.host || null,
      baseDirectory: run.job ? `${run.job.directory}/work` : workDirectory(paths, run.id),
      startedAt: run.startedAt,
      endedAt: ending.endedAt ?? Date.now(),
    },
  };
  const isSmall = (sizeOf('inventory') ?? sizeOf('log') ?? 0) < SMALL_BYTES;
  await (isSmall ? manifestTasks.write(request) : manifestWorker.run('write', request));
}
