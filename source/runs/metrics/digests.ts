/** Keeps each run's digests in files beside its log, and brings them up to date on demand. */

import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { inTurn } from '../../platform/queues.ts';
import { TaskWorker } from '../../platform/task-worker.ts';
import type { Workspace } from '../../supervisor/workspace.ts';
import { logPath, runDirectory } from '../files.ts';
import { type Digest, digestLog } from './digest.ts';
import type { LogTasks } from './log.worker.ts';

const CURVE_SIZE = 400;
/** Reading this much takes less time than starting a worker, and too little to delay a keystroke. */
const INLINE_BYTES = 96 * 1024;
/** A shorter log is read sooner than its digest would be. */
const LEAST_KEPT_BYTES = 12 * 1024;
/** A read this long gets a worker of its own, so that it does not hold up the others. */
const LONG_BYTES = 32 * 2 ** 20;

/** Runs one task in a worker that ends with it, or with the signal. */
export async function withLogWorker<Result>(
  signal: AbortSignal | undefined,
  use: (worker: TaskWorker<LogTasks>) => Promise<Result>,
): Promise<Result> {
  const worker = new TaskWorker<LogTasks>('log');
  const stop = (): void => worker.terminate(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener('abort', stop);
  try {
    return await use(worker);
  } finally {
    signal?.removeEventListener('abort', stop);
    worker.terminate();
  }
}

export class Digests {
  private readonly worker = new TaskWorker<LogTasks>('log');

  constructor(private readonly workspace: Workspace) {}

  of(runId: string, metric: string | null, hasEnded: boolean): Promise<Digest> {
    const name = createHash('sha256').update(`${metric}`).digest('hex').slice(0, 16);
    const cache = join(runDirectory(this.workspace.paths, runId), 'metrics', `${name}.json`);
    return inTurn(cache, () => this.update(runId, metric, hasEnded, cache));
  }

  private async update(runId: string, metric: string | null, hasEnded: boolean, cache: string): Promise<Digest> {
    const file = logPath(this.workspace.paths, runId);
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    const isKept = size > LEAST_KEPT_BYTES;
    const saved = isKept
      ? await readFile(cache, 'utf8')
          .then((text): Digest => JSON.parse(text))
          .catch(() => undefined)
      : undefined;
    // Keystrokes pass between the logs of a large project.
    if (!isKept) await nextTurn();
    const from = saved && saved.position.offset <= size ? saved : undefined;
    const unread = size - (from?.position.offset ?? 0);
    if (from && unread === 0) return from;
    const request = { file, hasEnded, metric, curveSize: CURVE_SIZE, from };
    const digest =
      unread <= INLINE_BYTES
        ? digestLog(request)
        : await (unread > LONG_BYTES
            ? withLogWorker(undefined, (worker) => worker.run('digestLog', request))
            : this.worker.run('digestLog', request));
    // It is only a cache: a full disk must not keep a run from ending.
    if (isKept) await this.save(cache, digest).catch(() => {});
    return digest;
  }

  private async save(cache: string, digest: Digest): Promise<void> {
    await mkdir(dirname(cache), { recursive: true });
    await writeFile(`${cache}.new`, JSON.stringify(digest));
    await rename(`${cache}.new`, cache);
  }
}
