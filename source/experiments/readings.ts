/** Keeps the stored results in step with the logs: as they grow, and when the project's metric changes. */

import pLimit from 'p-limit';
import { experiments } from '../../store/experiments.ts';
import { allProjects, type Project, projects } from '../../store/projects.ts';
import { results, staleRunsOf } from '../../store/results.ts';
import { type Run, runs, runsInFlight, runsOfExperiment } from '../../store/runs.ts';
import { inTurn } from '../platform/queues.ts';
import { Digests } from '../runs/metrics/digests.ts';
import { type Feature, logError, type Workspace } from '../supervisor/workspace.ts';
import { tipOf } from './branches.ts';
import { recordResult, retally } from './freeze.ts';
import { judgeRun, resultFrom } from './judge.ts';

const READ_EVERY_MS = 250;
const LOGS_AT_ONCE = 4;

async function readSoFar(workspace: Workspace, runId: string): Promise<void> {
  const { db } = workspace;
  const run = runs.get(db, runId);
  if (run?.endedAt !== null) return;
  const { metric } = projects.require(db, run.projectId);
  const result = resultFrom(runId, await workspace.use(Digests).of(runId, metric, false), metric);
  const isNews = JSON.stringify(result) !== JSON.stringify(results.get(db, runId));
  if (isNews && runs.require(db, runId).endedAt === null) results.put(db, result);
}

/** A node that has moved on since the run is not frozen behind its author's back. */
async function isStillCurrent({ db }: Workspace, project: Project, run: Run): Promise<boolean> {
  const experiment = experiments.require(db, run.experimentId);
  if (experiment.frozen) return experiment.commit === run.commit;
  const isBusy = runsOfExperiment(db, experiment.id).some(({ endedAt }) => endedAt === null);
  return !isBusy && (await tipOf(project, experiment)) === run.commit;
}

/** An answer stays one. A run that lacked only the old metric becomes one. */
async function reread(workspace: Workspace, project: Project, run: Run): Promise<void> {
  const { db } = workspace;
  if (run.endedAt === null) return readSoFar(workspace, run.id);
  const { result, reason } = await judgeRun(
    workspace,
    run.status === 'done' ? { ...run, reason: null } : run,
    project.metric,
  );
  const wasAnswer = results.get(db, run.id)?.isAnswer === true;
  const isAnswer = wasAnswer || (result.isAnswer && (await isStillCurrent(workspace, project, run)));
  await recordResult(
    workspace,
    run.id,
    { ...result, isAnswer },
    { alongside: () => !wasAnswer && reason !== run.reason && runs.update(db, run.id, { reason }) },
  );
}

/** A frozen node's answers change nothing but their values, so they are recorded together and tallied once. */
async function rereadNode(workspace: Workspace, project: Project, nodeId: string, runIds: string[]): Promise<void> {
  const { db } = workspace;
  const { frozen } = experiments.require(db, nodeId);
  const answers = new Set(frozen ? runIds.filter((id) => results.get(db, id)?.isAnswer) : []);
  const read = await pLimit(LOGS_AT_ONCE).map(answers, async (id) =>
    resultFrom(id, await workspace.use(Digests).of(id, project.metric, true), project.metric),
  );
  db.transaction(() => {
    for (const { id, isAnswer: _isAnswer, childId: _childId, ...reading } of read) results.update(db, id, reading);
    if (read.length > 0) retally(workspace, nodeId);
  });
  for (const id of runIds) if (!answers.has(id)) await reread(workspace, project, runs.require(db, id));
}

/** Re-reads the logs that were read for another metric than the project's. */
export function rereadLogs(workspace: Workspace, projectId: string): Promise<void> {
  return inTurn(`logs of ${projectId}`, async () => {
    const project = projects.require(workspace.db, projectId);
    for (const [nodeId, runIds] of staleRunsOf(workspace.db, projectId, project.metric))
      await rereadNode(workspace, project, nodeId, runIds);
  });
}

export class Readings implements Feature {
  private readonly due = new Set<string>();
  private readonly reading = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly workspace: Workspace) {}

  start(): void {
    const { db } = this.workspace;
    db.onChange((changes) => this.schedule(changes.get('log') ?? []));
    this.schedule(runsInFlight(db).map(({ id }) => id));
    for (const { id } of allProjects(db)) rereadLogs(this.workspace, id).catch((error) => logError('metrics', error));
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private schedule(runIds: Iterable<string>): void {
    for (const id of runIds) this.due.add(id);
    if (this.due.size > 0) this.timer ??= setTimeout(() => this.readDue(), READ_EVERY_MS);
  }

  private readDue(): void {
    this.timer = undefined;
    for (const id of this.due) {
      if (this.reading.has(id)) continue;
      this.due.delete(id);
      this.reading.add(id);
      void readSoFar(this.workspace, id)
        .catch((error) => logError('metrics', error))
        .finally(() => {
          this.reading.delete(id);
          this.schedule([]);
        });
    }
  }
}
