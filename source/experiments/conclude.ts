/** The one place where a run ends: its status, its result, its node's freezing and its wake-ups are committed together. */

import { projects } from '../../store/projects.ts';
import type { Result } from '../../store/results.ts';
import { runs } from '../../store/runs.ts';
import { noteEnding, takeWakes } from '../../store/wakes.ts';
import { explain, Failure } from '../platform/failure.ts';
import { inTurn } from '../platform/queues.ts';
import { Environments } from '../supervisor/environments.ts';
import { logError, type Workspace } from '../supervisor/workspace.ts';
import { recordResult } from './freeze.ts';
import { type Judgement, judgeRun } from './judge.ts';
import { rereadLogs } from './readings.ts';
import { lastLogLines, postWakeUp } from './report.ts';

/** `endedAt` is when the command ended, which is long before orx learns of it if no supervisor was running. */
export type RunEnding = {
  status: 'done' | 'failed' | 'cancelled';
  exitCode?: number;
  reason?: string;
  endedAt?: number;
};

function unreadable(id: string, metric: string | null, error: unknown): Judgement {
  const result: Result = {
    id,
    metric,
    isAnswer: false,
    value: null,
    line: null,
    seriesCount: 0,
    sparkline: '',
    childId: null,
  };
  return { result, reason: `its log cannot be read: ${explain(error)}` };
}

function wakeWaiters(workspace: Workspace, runId: string, lastLines: string): void {
  const run = runs.require(workspace.db, runId);
  for (const sessionId of takeWakes(workspace.db, runId)) {
    try {
      if (sessionId !== run.cancelledBy) postWakeUp(workspace, run, sessionId, lastLines);
    } catch (error) {
      // A session whose harness has been removed takes no messages.
      if (!(error instanceof Failure)) throw error;
      logError('wake-up', error);
    }
  }
}

/** Safe to repeat, also after a crash. */
export function concludeRun(workspace: Workspace, id: string, ending: RunEnding): Promise<void> {
  const { db } = workspace;
  const { status, exitCode = null, reason: given = null } = ending;
  return inTurn(id, async () => {
    const { endedAt, projectId } = runs.require(db, id);
    if (endedAt !== null) return;
    const { metric } = projects.require(db, projectId);
    const [{ result, reason }, lastLines] = await Promise.all([
      judgeRun(workspace, { id, status, exitCode, reason: given }, metric).catch((error) =>
        unreadable(id, metric, error),
      ),
      lastLogLines(workspace, id).catch(() => ''),
    ]);
    await recordResult(workspace, id, result, {
      alongside() {
        runs.update(db, id, { status, exitCode, reason, endedAt: ending.endedAt ?? Date.now() });
        noteEnding(db, id);
        workspace.use(Environments).forget(id);
      },
      afterwards: () => wakeWaiters(workspace, id, lastLines),
    });
    if (projects.require(db, projectId).metric !== metric) await rereadLogs(workspace, projectId);
  });
}
