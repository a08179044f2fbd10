/** Records a run's result, and freezes its node at that run's commit when it is an answer. */

import { childrenOf, type Experiment, experiments } from '../../store/experiments.ts';
import { type Project, projects } from '../../store/projects.ts';
import { type Result, results } from '../../store/results.ts';
import { type Run, runs, runsOfExperiment } from '../../store/runs.ts';
import { git } from '../platform/git.ts';
import { inTurn } from '../platform/queues.ts';
import { logError, type Workspace } from '../supervisor/workspace.ts';
import { holderOf, tipOf } from './branches.ts';
import { addNode } from './create.ts';
import { guardBranch } from './guard.ts';
import { tallyOf } from './judge.ts';
import { protectedChangesAt, recheckProtected } from './protected-paths.ts';

export function retally({ db }: Workspace, experimentId: string): void {
  const { projectId, frozen, commit } = experiments.require(db, experimentId);
  const { metric } = projects.require(db, projectId);
  const all = runsOfExperiment(db, experimentId).reverse();
  experiments.update(db, experimentId, {
    tally: tallyOf(all, ({ id }) => results.get(db, id), metric, frozen ? commit : null),
  });
}

/** Returns the child that takes over any later commits. The worktree that holds the branch moves with them, its files untouched. */
async function holdBranch(
  workspace: Workspace,
  project: Project,
  experiment: Experiment,
  run: Run,
): Promise<Experiment | undefined> {
  guardBranch(workspace.paths, experiment, run.commit);
  const tip = await tipOf(project, experiment);
  if (!tip || tip === run.commit) return undefined;
  const title = `${experiment.title} (continued)`;
  const child =
    childrenOf(workspace.db, experiment).find((other) => other.title === title && other.commit === tip) ??
    (await addNode(workspace, project, {
      title,
      description: `Commits made on ${experiment.branch} after run ${run.id} was launched.`,
      parentId: experiment.id,
      commit: tip,
      baseCommit: run.commit,
    }));
  await inTurn(project.path, async () => {
    const holder = await holderOf(project, experiment);
    if (holder) await git(holder, ['symbolic-ref', 'HEAD', `refs/heads/${child.branch}`]).catch(() => {});
    await git(project.path, ['update-ref', `refs/heads/${experiment.branch}`, run.commit, tip]);
  });
  return child;
}

/** `alongside` joins the transaction, before the node's tally is taken, and `afterwards` after it. Safe to repeat after a crash. */
export async function recordResult(
  workspace: Workspace,
  runId: string,
  result: Result,
  { alongside, afterwards }: { alongside?(): void; afterwards?(): void } = {},
): Promise<void> {
  const { db } = workspace;
  const { experimentId } = runs.require(db, runId);
  const isRecorded = await inTurn(experimentId, async () => {
    const run = runs.require(db, runId);
    if (run.experimentId !== experimentId) return false;
    const experiment = experiments.require(db, experimentId);
    const project = projects.require(db, experiment.projectId);
    const freezes = result.isAnswer && !experiment.frozen;
    // A repository that has gone must not keep a run from ending.
    const [child, protectedChanges] = freezes
      ? await Promise.all([
          holdBranch(workspace, project, experiment, run).catch((error) => void logError('freeze', error)),
          protectedChangesAt(workspace, project, run.commit).catch(() => project.protectedPaths),
        ])
      : [];
    db.transaction(() => {
      results.put(db, { ...result, childId: child?.id ?? results.get(db, runId)?.childId ?? null });
      if (freezes) experiments.update(db, experimentId, { frozen: true, commit: run.commit, protectedChanges });
      if (child)
        for (const later of runsOfExperiment(db, experimentId))
          if (later.commit === child.commit && later.endedAt === null)
            runs.update(db, later.id, { experimentId: child.id });
      alongside?.();
      retally(workspace, experimentId);
      afterwards?.();
    });
    if (freezes && !experiment.parentId && project.protectedPaths.length > 0)
      await recheckProtected(workspace, project).catch((error) => logError('freeze', error));
    return true;
  });
  // Another run froze the node meanwhile, and handed this one to the child.
  if (!isRecorded) await recordResult(workspace, runId, result, { alongside, afterwards });
}
