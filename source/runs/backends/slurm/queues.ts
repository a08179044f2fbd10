/** Asks each cluster about all its jobs with one `squeue` for each interval. Starts and ends are seen sooner, in the runs' files. */
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../platform/failure.ts';
import type { Job } from '../../job.ts';
import { keyOf, runScript, type Shell } from '../../remote/shell.ts';
import { ENDINGS, parseQueue, type QueueEntry, queueCommand, SLURM_PRELUDE } from './commands.ts';

const USUAL_POLL_SECONDS = 30;

/** A job passes through these on its way back into the queue, so they count only when seen twice. */
const DOUBTFUL = ['FORGOTTEN', 'PREEMPTED', 'NODE_FAIL'];
const WAITING = /^(PENDING|CONFIGURING|REQUEUE|SUSPENDED|RESV_DEL_HOLD|SPECIAL_EXIT)/;

type Watcher = { shell: Shell; job: Job; lastState?: string; onEnd(state: string): void };

function tell(watcher: Watcher, queue: QueueEntry[], askedAt: number): void {
  const { job, lastState } = watcher;
  const entry = queue.find(({ id }) => id === job.record.id) ?? queue.find(({ name }) => name === job.name);
  const state = entry?.state ?? 'FORGOTTEN';
  watcher.lastState = state;
  job.trouble = undefined;
  if (DOUBTFUL.includes(state) ? state === lastState : state in ENDINGS) watcher.onEnd(state);
  else if (entry && askedAt > job.heardAt) {
    const why = entry.reason === 'None' ? state.toLowerCase() : entry.reason;
    job.waitsFor = WAITING.test(state) ? `Slurm job ${entry.id} waits: ${why}` : undefined;
  }
  job.report();
}

export class SlurmQueues {
  private readonly clusters = new Map<string, Set<Watcher>>();

  /** Calls `onEnd` with the job's last state, or FORGOTTEN, at each poll from its end on. Returns the function that stops this. */
  watch(shell: Shell, job: Job, onEnd: Watcher['onEnd']): () => void {
    const key = [keyOf(shell), shell.env.SLURM_CONF, queueCommand(job.settings)].join('\0');
    const watcher = { shell, job, onEnd };
    const watchers = this.clusters.get(key) ?? new Set();
    watchers.add(watcher);
    if (!this.clusters.has(key)) {
      this.clusters.set(key, watchers);
      void this.poll(key, watchers);
    }
    return () => watchers.delete(watcher);
  }

  private async poll(key: string, watchers: Set<Watcher>): Promise<void> {
    // The scheduler needs a moment to have a reason.
    await delay(1000);
    for (;;) {
      const asked = [...watchers];
      const latest = asked.at(-1);
      if (!latest) return void this.clusters.delete(key);
      const { shell, job } = latest;
      const askedAt = performance.now();
      try {
        const queue = parseQueue(await runScript(shell, `${SLURM_PRELUDE}\n${queueCommand(job.settings)}`, {}));
        for (const watcher of asked) if (watchers.has(watcher)) tell(watcher, queue, askedAt);
      } catch (error) {
        for (const { job } of watchers) {
          job.trouble = `unreachable: Slurm (${messageOf(error).replace(/^unreachable: /, '')})`;
          job.report();
        }
      }
      await delay((job.settings.poll ?? USUAL_POLL_SECONDS) * 1000);
    }
  }
}
