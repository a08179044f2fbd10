/** Records a run of an experiment, under the caller's allowance. The run engine takes it from there. */

import { type Experiment, experiments } from '../../store/experiments.ts';
import { projects } from '../../store/projects.ts';
import { NEEDS_APPROVAL, type Run, runs, runsOfExperiment } from '../../store/runs.ts';
import { sessions } from '../../store/sessions.ts';
import { addWake } from '../../store/wakes.ts';
import { Failure } from '../platform/failure.ts';
import { git } from '../platform/git.ts';
import { newId } from '../platform/ids.ts';
import type { Environment } from '../platform/paths.ts';
import { inTurn } from '../platform/queues.ts';
import { secureSnapshot } from '../runs/snapshot.ts';
import { type Placement, vetLaunch } from '../runs/targets.ts';
import type { Caller } from '../supervisor/caller.ts';
import { Environments } from '../supervisor/environments.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { Attachments } from '../terminal/attachments.ts';
import { short, someOf } from '../text/phrases.ts';
import { currentCommit } from './branches.ts';
import { editableFolders } from './editable-installs.ts';
import { doubtsAbout } from './omissions.ts';

export type LaunchRequest = {
  caller: Caller;
  checkout: string;
  env: Environment;
  placement: Placement;
  timeoutSeconds?: number;
  wake: boolean;
  force: boolean;
  note(text: string): void;
};

const wasWithdrawn = ({ status, startedAt }: Run): boolean => status === 'cancelled' && startedAt === null;

/** Spends one run of the session's allowance. False when the run must wait for approval instead. */
function spendAllowance({ db }: Workspace, sessionId: string, placement: Placement): boolean {
  const { allowance, isHelper } = sessions.require(db, sessionId);
  const isAllowed = allowance !== 0 && placement.isSetUp;
  if (!isAllowed && isHelper)
    throw new Failure(
      'refused',
      'A helper launches only the runs that its parent handed over. Commit your work, and say in your closing reply what should be run.',
    );
  if (isAllowed && allowance !== null) sessions.update(db, sessionId, { allowance: allowance - 1 });
  return isAllowed;
}

export async function launchRun(workspace: Workspace, experiment: Experiment, request: LaunchRequest): Promise<Run> {
  const { db } = workspace;
  const { session } = request.caller;
  const project = projects.require(db, experiment.projectId);
  const command = project.runCommand;
  if (!command)
    throw new Failure(
      'usage',
      'The project has no run command. Set it with: orx project edit --run-command "python train.py"',
    );
  const commit = await currentCommit(workspace, project, experiment, request.note);
  const [doubts, editable] = await Promise.all([
    doubtsAbout(workspace, { project, experiment, commit, checkout: request.checkout, startedAt: session?.baseCommit }),
    request.placement.backend === 'local' ? editableFolders(workspace.paths, project, request.env) : [],
  ]);
  const blocking = !request.force && doubts.find(({ fix, stopsAnyone }) => fix && (session || stopsAnyone));
  if (blocking)
    throw new Failure(
      'refused',
      `${doubts.map(({ problem }) => problem).join(' ')} ${blocking.fix}, or pass --force to run it as it is.`,
    );
  await secureSnapshot(workspace.paths, project, commit);
  await vetLaunch(workspace.paths, project, commit, request.placement);
  // Amending the branch later must not let git collect what a run was made from.
  await inTurn(project.path, () => git(project.path, ['update-ref', `refs/orx/commits/${commit}`, commit]));

  const run = db.transaction(() => {
    const earlier = runsOfExperiment(db, experiment.id);
    const inFlight = earlier.find(({ endedAt }) => endedAt === null);
    if (inFlight && !request.force)
      throw new Failure(
        'refused',
        `Run ${inFlight.id} of ${experiment.slug} is still ${inFlight.status}. Wait for it, or pass --force for a second one.`,
      );
    const isApproved = !session || spendAllowance(workspace, session.id, request.placement);
    const { frozen, commit: frozenAt } = experiments.require(db, experiment.id);
    if (frozen && frozenAt !== commit)
      throw new Failure(
        'refused',
        `${experiment.slug} has just been frozen at ${short(frozenAt)}, and its later commits are now a child. \`orx project view\` shows it.`,
      );
    const recorded = runs.insert(db, {
      id: newId(),
      projectId: project.id,
      experimentId: experiment.id,
      sessionId: session?.id ?? null,
      status: 'queued',
      reason: isApproved ? null : NEEDS_APPROVAL,
      exitCode: null,
      commit,
      command,
      repeat: earlier.filter((other) => other.commit === commit && !wasWithdrawn(other)).length,
      backend: request.placement.backend,
      target: request.placement.target,
      timeoutSeconds: request.timeoutSeconds ?? null,
      job: null,
      device: null,
      cancelledBy: null,
      createdAt: Date.now(),
      startedAt: null,
      endedAt: null,
    });
    if (session) workspace.use(Environments).inherit(recorded.id, session.id);
    else workspace.use(Environments).remember(recorded.id, request.env);
    if (session && request.wake) addWake(db, recorded.id, session.id);
    return recorded;
  });
  for (const { problem } of doubts) request.note(problem);
  if (editable.length > 0)
    request.note(
      `Python would import ${someOf(editable.map((folder) => `${folder || '.'}/`))} from a checkout (an editable install), so the run gets its own copy first on PYTHONPATH.`,
    );
  if (run.reason === NEEDS_APPROVAL)
    workspace.use(Attachments).notify(`${session?.title} asks to run ${experiment.slug}`);
  return run;
}
