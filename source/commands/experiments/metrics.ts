import { createReadStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { experiments } from '../../../store/experiments.ts';
import type { Run } from '../../../store/runs.ts';
import { curvesAround } from '../../experiments/curves.ts';
import { describeAbsence } from '../../experiments/judge.ts';
import { Failure } from '../../platform/failure.ts';
import { newId } from '../../platform/ids.ts';
import { logPath } from '../../runs/files.ts';
import { brailleChart, type Curve, markOf } from '../../runs/metrics/chart.ts';
import { type Digest, EVERY_METRIC, resolveMetric, seriesNamed } from '../../runs/metrics/digest.ts';
import { Digests, withLogWorker } from '../../runs/metrics/digests.ts';
import type { ExportedRun } from '../../runs/metrics/export.ts';
import { likelyMetric, metricName } from '../../runs/metrics/labels.ts';
import { curveOf } from '../../runs/metrics/points.ts';
import { svgChart } from '../../runs/metrics/svg.ts';
import { printable } from '../../text/printable.ts';
import { formatTable } from '../../text/table.ts';
import { ANY_READER, type Call, defineCommand } from '../command.ts';
import { experimentOf, runOf } from './subject.ts';

type Scope = Pick<Call, 'workspace' | 'signal' | 'write' | 'project' | 'columns'>;
type Read = { run: Run; slug: string; digest: Digest };

/** More points than a printed figure can show. */
const FIGURE_POINTS = 20_000;
const CHART_ROWS = 14;

const slugOf = ({ workspace }: Scope, run: Run): string => experiments.require(workspace.db, run.experimentId).slug;

function checkPresent(run: Run, digest: Digest, name: string): void {
  if (seriesNamed(digest, name).length === 0)
    throw new Failure('failed', `Run ${run.id} is ${run.status}, and ${describeAbsence(digest, name)}`);
}

async function exportedRun(call: Scope, run: Run, name: string | undefined): Promise<ExportedRun> {
  const hasEnded = run.endedAt !== null;
  const whole = { id: run.id, experiment: slugOf(call, run), file: logPath(call.workspace.paths, run.id), hasEnded };
  if (name === undefined) return whole;
  const digest = await call.workspace.use(Digests).of(run.id, name, hasEnded);
  checkPresent(run, digest, name);
  const { names, pick } = resolveMetric(digest, name);
  const series = pick === undefined ? undefined : seriesNamed(digest, name)[0]?.last.series;
  return { ...whole, only: { name: names[0] ?? name, series } };
}

async function writePoints(
  call: Scope,
  chosen: Run[],
  name: string | undefined,
  format: 'csv' | 'json',
): Promise<void> {
  const output = join(call.workspace.paths.data, 'exports', newId());
  const runs = await Promise.all(chosen.map((run) => exportedRun(call, run, name)));
  await mkdir(dirname(output), { recursive: true });
  try {
    await withLogWorker(call.signal, (worker) => worker.run('exportPoints', { runs, format, output }));
    for await (const text of createReadStream(output, 'utf8')) await call.write(printable(text));
  } finally {
    await rm(output, { force: true });
  }
}

/** A figure needs more points than the kept digests hold. */
const readForFigure = (call: Scope, chosen: Run[], metric: string): Promise<Read[]> =>
  withLogWorker(call.signal, (worker) =>
    Promise.all(
      chosen.map(async (run) => {
        const request = {
          file: logPath(call.workspace.paths, run.id),
          hasEnded: run.endedAt !== null,
          metric,
          curveSize: FIGURE_POINTS,
        };
        return { run, slug: slugOf(call, run), digest: await worker.run('digestLog', request) };
      }),
    ),
  );

async function readKept(call: Scope, chosen: Run[], metric: string): Promise<Read[]> {
  const reads: Read[] = [];
  for (const run of chosen) {
    call.signal.throwIfAborted();
    const digest = await call.workspace.use(Digests).of(run.id, metric, run.endedAt !== null);
    reads.push({ run, slug: slugOf(call, run), digest });
  }
  return reads;
}

const curvesOf = (reads: Read[], metric: string): Curve[] =>
  reads.flatMap(({ run, slug, digest }) => {
    const name = reads.filter((read) => read.slug === slug).length > 1 ? `${slug} ${run.id}` : slug;
    return seriesNamed(digest, metric).map((series, _, all) => ({
      label: all.length > 1 ? `${name}, series ${series.last.series}` : name,
      points: curveOf(series),
    }));
  });

function summaryText({ run, slug, digest }: Read, only: string | undefined): string {
  const rows = (only ? [[only, seriesNamed(digest, only)] as const] : digest.metrics).flatMap(([name, all]) =>
    all.map(({ count, last }) => [name, last.series, count, last.value, last.step, last.line]),
  );
  const table =
    rows.length === 0
      ? 'No metrics in its log. orx reads lines such as `step 100 | val_loss: 0.62`.'
      : formatTable([['name', 'series', 'points', 'last', 'step', 'line'], ...rows]);
  return `Run ${run.id} of ${slug} (${run.status})\n${table}`;
}

function chartText(curves: Curve[], metric: string, columns: number): string {
  const legend = curves.length > 1 ? [curves.map(({ label }, index) => `${markOf(index)} ${label}`).join('  ')] : [];
  const chart = brailleChart(curves, Math.min(columns, 120), CHART_ROWS);
  return chart.length > 0 ? `\n\n${[metric, ...chart, ...legend].join('\n')}` : '';
}

export const runMetrics = defineCommand({
  name: 'metrics',
  summary: "Show the metrics in runs' logs, or export their curves",
  details:
    "It lists each metric's last value, with a chart on a terminal. An experiment's slug stands for its latest run. JSON is {NAME: [point]} for one run, and {RUN: {NAME: [point]}} for several.",
  args: { runs: { value: 'RUN', many: true, completes: 'run' } },
  flags: {
    name: { value: 'NAME', help: 'Only this metric; NAME@SERIES picks a series' },
    csv: { help: 'Print every point as CSV' },
    svg: { help: "Print a figure of one metric, by default the project's" },
    json: { help: 'Print every point as JSON' },
  },
  callers: ANY_READER,
  async run(call) {
    const { csv, svg, json } = call.flags;
    if ([csv, svg, json].filter(Boolean).length > 1)
      throw new Failure('usage', 'Give only one of --csv, --svg and --json.');
    const chosen = [...new Map(call.args.runs.map((typed) => runOf(call, typed)).map((run) => [run.id, run])).values()];
    const name = metricName(call.flags.name ?? '') || undefined;
    if (csv || json) return writePoints(call, chosen, name, csv ? 'csv' : 'json');

    const charted = name ?? call.project(chosen[0]?.projectId).metric ?? undefined;
    if (svg && !charted) throw new Failure('usage', 'The project has no metric, so name the one to draw with --name.');
    const required = svg ? charted : name;
    const reads = await (svg ? readForFigure : readKept)(call, chosen, required ?? EVERY_METRIC);
    if (required) for (const { run, digest } of reads) checkPresent(run, digest, required);
    const metric = charted ?? likelyMetric(reads[0]?.digest.position.names ?? []) ?? '';
    if (svg) return call.write(printable(svgChart(curvesOf(reads, metric), metric)));
    const chart = call.columns ? chartText(curvesOf(reads, metric), metric, call.columns) : '';
    await call.write(printable(`${reads.map((read) => summaryText(read, name)).join('\n\n')}${chart}\n`));
  },
});

export const runCurves = defineCommand({
  name: 'exp curves',
  summary: "A run's thinned curves, for the TUI's charts",
  hidden: true,
  args: { subject: { value: 'RUN' } },
  flags: {
    name: { value: 'NAME', help: "The metric; by default the project's" },
    overlay: { help: 'Add the parent and siblings' },
    unrun: { help: 'An experiment with no run takes the place of RUN' },
  },
  run(call) {
    const run = call.flags.unrun ? undefined : runOf(call, call.args.subject);
    const node = experimentOf(call, run?.experimentId ?? call.args.subject);
    return curvesAround(call.workspace, node, { run, name: call.flags.name, withRelatives: call.flags.overlay });
  },
  text: ({ curves, metric }, { columns = 80 }) => chartText(curves, metric ?? '', columns).trimStart(),
});
