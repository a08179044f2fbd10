import { experiments } from '../../../store/experiments.ts';
import { type Result, results } from '../../../store/results.ts';
import { countRuns, newestRunIds, runs, runsOfExperiment } from '../../../store/runs.ts';
import { findExperiment } from '../../experiments/find.ts';
import { mapSlices } from '../../platform/slices.ts';
import { describeRun, type RunSummary } from '../../runs/describe.ts';
import { formatValue } from '../../runs/metrics/points.ts';
import type { Workspace } from '../../supervisor/workspace.ts';
import { formatDuration, short } from '../../text/phrases.ts';
import { opening } from '../../text/printable.ts';
import { type Cell, formatTable } from '../../text/table.ts';
import { ANY_READER, defineCommand } from '../command.ts';
import { projectArgument } from './subject.ts';

type ListedRun = RunSummary & { experiment: string } & Pick<Result, 'value' | 'isAnswer'>;

const SHOWN = 100;

function listed({ db, paths }: Workspace, ids: string[]): ListedRun[] {
  const some = runs.withIds(db, ids);
  const nodes = experiments.withIds(
    db,
    some.map(({ experimentId }) => experimentId),
  );
  const read = new Map(results.withIds(db, ids).map((result) => [result.id, result]));
  return some.map((run, at) =>
    Object.assign(describeRun(paths, run), {
      experiment: nodes[at]?.slug ?? '',
      value: read.get(run.id)?.value ?? null,
      isAnswer: read.get(run.id)?.isAnswer ?? false,
    }),
  );
}

const rowOf = (run: ListedRun): Cell[] => [
  run.id,
  run.status,
  run.experiment,
  run.value === null ? '' : formatValue(run.value),
  short(run.commit),
  run.backend,
  run.startedAt === null ? '' : formatDuration((run.endedAt ?? Date.now()) - run.startedAt),
  `${formatDuration(Date.now() - run.createdAt)} ago`,
  opening(run.reason ?? '', 120),
];

export const runList = defineCommand({
  name: 'runs',
  summary: 'List runs, newest first',
  args: projectArgument,
  flags: {
    experiment: { value: 'EXP', completes: 'experiment', help: 'Only the runs of this node' },
    limit: { value: 'N', as: 'integer', help: `Only the newest N; 0 is all (default ${SHOWN}, and all with --json)` },
  },
  callers: ANY_READER,
  run(call): Promise<ListedRun[]> {
    const { db } = call.workspace;
    const project = call.project(call.args.project);
    const limit = call.flags.limit ?? (call.json ? 0 : SHOWN);
    const node =
      call.flags.experiment === undefined ? undefined : findExperiment(db, project.id, call.flags.experiment);
    const ofNode = node && runsOfExperiment(db, node.id).map(({ id }) => id);
    const found = ofNode?.slice(0, limit || undefined) ?? newestRunIds(db, project.id, limit || -1);
    const total = ofNode?.length ?? countRuns(db, project.id);
    if (total > found.length)
      call.note(`These are the newest ${found.length} of ${total} runs. --limit 0 lists them all.`);
    return mapSlices(found, (ids) => listed(call.workspace, ids));
  },
  text: (all) =>
    all.length === 0
      ? 'No runs yet. `orx exp run EXP` launches one.'
      : formatTable([
          ['run', 'status', 'experiment', 'value', 'commit', 'backend', 'time', 'launched', 'reason'],
          ...all.map(rowOf),
        ]),
});
