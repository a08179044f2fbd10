import { type Experiment, experiments } from '../../../store/experiments.ts';
import { results } from '../../../store/results.ts';
import { runsOfExperiment } from '../../../store/runs.ts';
import { describeHolder, describeMove, holderOf, refreshed } from '../../experiments/branches.ts';
import { createExperiment } from '../../experiments/create.ts';
import { findExperiment } from '../../experiments/find.ts';
import { recordResult } from '../../experiments/freeze.ts';
import { consequencesOf } from '../../experiments/report.ts';
import { type TreeNode, treeOf } from '../../experiments/tree.ts';
import { adviceOn, describeAgainstParent, describeValue, stateOf } from '../../experiments/wording.ts';
import { Failure } from '../../platform/failure.ts';
import { describeRun } from '../../runs/describe.ts';
import { short } from '../../text/phrases.ts';
import { formatFields } from '../../text/table.ts';
import { ANY_AGENT, ANY_READER, type Call, defineCommand } from '../command.ts';
import { textOrStdin } from '../text-input.ts';
import {
  checkoutOf,
  experimentArgument,
  experimentOf,
  ownProject,
  projectArgument,
  runFlag,
  runsOf,
} from './subject.ts';

const LONGEST_TITLE = 1000;
const LONGEST_NOTES = 256 * 1024;

function checkNotes(notes: string | undefined): void {
  if (Buffer.byteLength(notes ?? '') > LONGEST_NOTES)
    throw new Failure('usage', `Notes hold at most ${LONGEST_NOTES / 1024} KB. Put the rest in the artifacts folder.`);
}

async function statusOf(call: Pick<Call, 'workspace' | 'project' | 'note'>, seen: Experiment) {
  const { workspace } = call;
  const project = call.project(seen.projectId);
  const [experiment, holder] = await Promise.all([refreshed(workspace, project, seen), holderOf(project, seen)]);
  const move = describeMove(experiment);
  if (move) call.note(move);
  const tree = treeOf(workspace, project);
  const node = tree.find(({ id }) => id === experiment.id) as TreeNode;
  const parent = tree.find(({ id }) => id === node.parentId);
  const [latest] = runsOfExperiment(workspace.db, node.id);
  return {
    ...node,
    metric: project.metric,
    parentSlug: parent?.slug ?? null,
    againstParent: describeAgainstParent(node, parent) ?? null,
    advice: adviceOn(node) ?? null,
    heldBy: holder ? describeHolder(workspace, project, holder) : null,
    latestRun: latest ? describeRun(workspace.paths, latest) : null,
  };
}

function statusText(status: Awaited<ReturnType<typeof statusOf>>): string {
  const { latestRun, frozen, inFlight } = status;
  const [stage, state] = [frozen ? 'frozen' : 'provisional', stateOf(status)];
  const fields = formatFields({
    experiment: `${status.slug} (${status.id})`,
    title: status.title,
    parent: status.parentSlug,
    state: state === stage ? stage : `${stage}, ${state}`,
    branch: status.branch,
    'held by': status.heldBy,
    commit: status.commit,
    result:
      status.value === null
        ? null
        : `${status.metric} ${describeValue(status)}, at line ${status.line} of run ${status.runId}`,
    change: status.againstParent,
    'not ranked': status.unranked,
    run: latestRun ? `${latestRun.id} ${latestRun.status}` : `none yet: orx exp run ${status.slug}`,
    'so far': inFlight.at(-1)?.value,
    reason: latestRun?.reason,
  });
  return [fields, status.description, status.advice].filter(Boolean).join('\n\n');
}

export const experimentCreate = defineCommand({
  name: 'create-experiment',
  summary: 'Add a node to the tree, on a branch of its own',
  details:
    "It branches from the parent's frozen commit, else its tip, and switches no worktree. The first node is the baseline. The parent defaults to the oldest root until a node below a root is frozen.",
  args: projectArgument,
  flags: {
    title: { value: 'TEXT', help: 'What it tries' },
    description: { value: 'TEXT', help: 'Its notes' },
    parent: { value: 'EXP', completes: 'experiment', help: 'The node that it varies' },
    baseline: { help: 'Make it a root, at your HEAD' },
  },
  callers: ANY_AGENT,
  async run(call) {
    const { title, description, baseline } = call.flags;
    if (!title?.trim()) throw new Failure('usage', 'An experiment needs a title: --title "What it tries".');
    if (title.length > LONGEST_TITLE)
      throw new Failure('usage', `A title holds at most ${LONGEST_TITLE} characters. Put the rest in --description.`);
    checkNotes(description);
    if (baseline && call.flags.parent !== undefined)
      throw new Failure('usage', 'A baseline has no parent. Give --parent or --baseline, not both.');
    const project = ownProject(call, call.args.project);
    const parent =
      call.flags.parent === undefined ? undefined : findExperiment(call.workspace.db, project.id, call.flags.parent);
    if (parent && parent.projectId !== project.id)
      throw new Failure('usage', `${parent.slug} belongs to another project than ${project.name}.`);
    const { tally: _tally, ...created } = await createExperiment(call.workspace, project, {
      title,
      description,
      parent,
      isBaseline: baseline,
      checkout: checkoutOf(call, project),
      note: call.note,
    });
    return {
      ...created,
      parentSlug: created.parentId && experiments.require(call.workspace.db, created.parentId).slug,
    };
  },
  text: ({ id, slug, branch, commit, parentSlug }) =>
    `Created ${slug} (${id}), ${parentSlug ? `a child of ${parentSlug}` : 'a baseline'}, at ${short(commit)}. To work on it:\n  git switch ${branch}`,
});

export const experimentStatus = defineCommand({
  name: 'exp status',
  summary: 'Show an experiment and its latest run',
  args: experimentArgument,
  callers: ANY_READER,
  run: (call) => statusOf(call, experimentOf(call, call.args.experiment)),
  text: statusText,
});

export const experimentNotes = defineCommand({
  name: 'exp desc',
  summary: "Read or replace an experiment's notes",
  args: experimentArgument,
  flags: {
    set: { value: 'TEXT', help: 'Replace the notes; "" clears them', callers: ANY_AGENT },
    stdin: { help: 'Replace the notes with standard input', callers: ANY_AGENT },
  },
  callers: ANY_READER,
  async run(call) {
    const { id, slug, projectId, description } = experimentOf(call, call.args.experiment);
    const { set, stdin } = call.flags;
    if (set === undefined && !stdin) {
      if (description === '') call.note(`${slug} has no notes. Write some with: orx exp desc ${slug} --set "…"`);
      return { id, slug, description };
    }
    ownProject(call, projectId);
    const notes = set === '' && !stdin ? '' : await textOrStdin(call, set, stdin, 'new text');
    checkNotes(notes);
    experiments.update(call.workspace.db, id, { description: notes });
    return { id, slug, description: notes };
  },
  text: ({ slug, description }, { flags }) =>
    flags.set === undefined && !flags.stdin ? description : `Saved the notes of ${slug}.`,
});

export const experimentFreeze = defineCommand({
  name: 'exp freeze',
  summary: "Accept a run as an experiment's answer, and freeze it there",
  details: 'For a run that orx would not count, such as one whose log holds a harmless traceback.',
  args: experimentArgument,
  flags: runFlag('The run to accept; by default the latest that has ended'),
  async run(call) {
    const { workspace } = call;
    const experiment = experimentOf(call, call.args.experiment);
    const { slug, frozen, commit } = experiment;
    if (frozen && call.flags.run === undefined) return statusOf(call, experiment);
    const run = runsOf(call, experiment, call.flags.run).find(({ startedAt, endedAt }) => startedAt && endedAt);
    const result = run && results.get(workspace.db, run.id);
    if (!run || !result)
      throw new Failure(
        'refused',
        `A node is frozen at the commit of a run that started and has ended, and ${slug} has no such run. \`orx exp run ${slug}\` launches one.`,
      );
    if (frozen && run.commit !== commit)
      throw new Failure(
        'refused',
        `${slug} is frozen at ${short(commit)}, but run ${run.id} ran ${short(run.commit)}.`,
      );
    await recordResult(workspace, run.id, { ...result, isAnswer: true });
    call.note(consequencesOf(workspace, run).join('\n'));
    return statusOf(call, experiments.require(workspace.db, experiment.id));
  },
  text: ({ slug, commit }) => `${slug} is frozen at ${short(commit)}.`,
});
