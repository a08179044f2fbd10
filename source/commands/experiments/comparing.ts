import truncate from 'cli-truncate';
import stringWidth from 'string-width';
import { experiments } from '../../../store/experiments.ts';
import { adoptExperiment } from '../../experiments/adopt.ts';
import { currentCommit, refreshedTree } from '../../experiments/branches.ts';
import { type Comparison, compareExperiments } from '../../experiments/compare.ts';
import type { TreeNode } from '../../experiments/tree.ts';
import { formatChange, stateOf, VERDICT_WORDS } from '../../experiments/wording.ts';
import { Failure } from '../../platform/failure.ts';
import { gitDiff } from '../../platform/git.ts';
import { isSameMetric, metricName, usualGoal } from '../../runs/metrics/labels.ts';
import { formatValue } from '../../runs/metrics/points.ts';
import { countOf, formatDuration, someOf } from '../../text/phrases.ts';
import { oneLine } from '../../text/printable.ts';
import { type Cell, formatTable } from '../../text/table.ts';
import { ANY_READER, defineCommand } from '../command.ts';
import { describeGoal, noteMoves } from './project.ts';
import { checkoutOf, experimentArgument, experimentOf, projectArgument, runFlag, runsOf } from './subject.ts';

const WIDEST_TITLE = 40;
const HEADING = ['rank', 'experiment', 'value', 'spread', 'change', 'runs', 'time', 'device', 'log line', ''];
const DROP_ORDER = ['device', 'time', 'log line', 'runs', 'spread', 'change'];

/** A slug keeps only Latin letters and digits, so a title with others is shown beside it. */
function nameOf({ slug, title }: TreeNode): string {
  const isInSlug = !/(?!\p{ASCII})[\p{L}\p{N}\p{So}]|^[^a-z\d]+$/iu.test(title.normalize('NFKD'));
  return isInSlug ? slug : `${slug} (${truncate(oneLine(title), WIDEST_TITLE, { position: 'middle' })})`;
}

function remarkOn(node: TreeNode): string {
  if (!node.frozen) return [...new Set(['provisional', stateOf(node)])].join(', ');
  if (node.unranked) return `not ranked: ${node.unranked}`;
  return [node.isBest && 'best', node.verdict && VERDICT_WORDS[node.verdict]].filter(Boolean).join(', ');
}

const rowOf = (node: TreeNode): Cell[] => [
  node.rank ?? '-',
  nameOf(node),
  node.value === null ? '' : formatValue(node.value, 7),
  node.spread === null ? '' : formatValue(node.spread, 3),
  formatChange(node),
  node.values.length || '',
  node.durationMs === null ? '' : formatDuration(node.durationMs),
  node.device,
  node.line === null ? '' : `${node.runId}#L${node.line}`,
  remarkOn(node),
];

function rankingTable(nodes: TreeNode[], columns?: number): string {
  const rows = [HEADING, ...nodes.map(rowOf)];
  for (let count = 0; ; count++) {
    const dropped = DROP_ORDER.slice(0, count);
    const table = formatTable(rows.map((row) => row.filter((_, at) => !dropped.includes(HEADING[at] ?? ''))));
    const fits = !columns || table.split('\n').every((line) => stringWidth(line) <= columns);
    if (fits || count === DROP_ORDER.length)
      return count === 0 ? table : `${table}\n\nNo room for: ${dropped.join(', ')}.`;
  }
}

function comparisonText(comparison: Comparison, { columns }: { columns?: number }): string {
  const { metric, series, experiments: nodes } = comparison;
  if (nodes.length === 0) return 'No experiments yet. Make the baseline with: orx create-experiment --title baseline';
  if (series.length > 0)
    return `Nothing is ranked: the step count restarts in these logs, so they hold several series of ${metric}.

${formatTable([
  ['experiment', 'series', 'points', 'last step', 'last value', 'log line'],
  ...series.map((one) => [
    one.experiment,
    `${metric}@${one.series}`,
    one.points,
    one.step,
    one.value,
    `${one.runId}#L${one.line}`,
  ]),
])}

Pick one for this comparison with \`orx exp compare --metric ${metric}@${series.at(-1)?.series}\`, or for good with \`orx project edit --metric\`. ${metric}@last is each log's last series.`;
  const paragraphs = [
    describeGoal(comparison),
    rankingTable(nodes, columns),
    nodes.some(({ verdict }) => verdict === 'unreplicated') &&
      'An unreplicated gain comes from a single run. `orx exp run EXP` repeats it.',
    nodes.some(({ spread }) => spread === 0) &&
      'Reruns with a spread of 0 say nothing about luck. If the code uses a seed, take it from $ORX_REPEAT.',
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

export const experimentCompare = defineCommand({
  name: 'exp compare',
  summary: "Rank the experiments by the project's metric",
  details:
    "A node's value is the mean of its runs' last values, and its spread is the largest of them less the smallest. A gain on the parent that is inside the spread is not a win, and one from a single run is unreplicated.",
  args: projectArgument,
  flags: {
    metric: { value: 'NAME', help: "Rank by this instead of the project's metric; NAME@SERIES picks a series" },
    goal: { value: 'GOAL', choices: ['min', 'max'], help: 'Whether lower or higher is better, for this comparison' },
  },
  callers: ANY_READER,
  async run({ workspace, args, flags, note, project: projectOf }) {
    const project = projectOf(args.project);
    const metric = metricName(flags.metric ?? '') || project.metric;
    if (!metric)
      throw new Failure(
        'usage',
        'The project has no metric to rank by. Set it with `orx project edit --metric NAME --goal min|max`; `orx metrics RUN` lists the names in a log.',
      );
    const goal = flags.goal ?? (isSameMetric(metric, project.metric) ? project.goal : usualGoal(metric));
    const nodes = noteMoves(await refreshedTree(workspace, project), note);
    return compareExperiments(workspace, { ...project, metric, goal }, nodes);
  },
  text: comparisonText,
});

export const experimentDiff = defineCommand({
  name: 'exp diff',
  summary: 'Show how an experiment differs from its parent',
  args: experimentArgument,
  flags: runFlag("Show this run's commit instead of the node's"),
  callers: ANY_READER,
  view: 'diff',
  async run(call) {
    const experiment = experimentOf(call, call.args.experiment);
    const project = call.project(experiment.projectId);
    const [run] = call.flags.run === undefined ? [] : runsOf(call, experiment, call.flags.run);
    const commit = run?.commit ?? (await currentCommit(call.workspace, project, experiment, call.note));
    const parent = experiment.parentId ? experiments.require(call.workspace.db, experiment.parentId) : undefined;
    const base = parent?.frozen ? parent.commit : experiment.baseCommit;
    const diff = await gitDiff(project.path, ['--patch-with-stat', base, commit]);
    if (diff === '') call.note(`${experiment.slug} does not differ from ${parent?.slug ?? 'the commit it began at'}.`);
    return { base, commit, diff };
  },
  text: ({ diff }) => diff,
});

export const experimentAdopt = defineCommand({
  name: 'exp adopt',
  summary: "Stage an experiment's changes on your current branch",
  details: "It brings the node's own changes and its ancestors'. Nothing is committed, and a conflict changes nothing.",
  args: experimentArgument,
  async run(call) {
    const experiment = experimentOf(call, call.args.experiment);
    const { slug, frozen, protectedChanges } = experiment;
    const project = call.project(experiment.projectId);
    const commit = await currentCommit(call.workspace, project, experiment, call.note);
    const adoption = await adoptExperiment(call.workspace, checkoutOf(call, project), { ...experiment, commit });
    if (!frozen) call.note(`${slug} is provisional: no run has answered it.`);
    if (protectedChanges.length > 0) call.note(`${slug} changes the protected ${someOf(protectedChanges)}.`);
    return { slug, commit, ...adoption };
  },
  text: ({ slug, branch, files }) =>
    files.length === 0
      ? `${branch} has all of ${slug} already.`
      : `Staged ${countOf(files.length, 'file')} from ${slug} on ${branch}: ${someOf(files)}. Review with \`git diff --cached\`, then commit.`,
});
