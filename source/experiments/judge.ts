/** Whether a run answered its node, and with what value. */
import type { Measurement, Tally } from '../../store/experiments.ts';
import type { Result } from '../../store/results.ts';
import type { Run } from '../../store/runs.ts';
import { logPath } from '../runs/files.ts';
import { displayedLines } from '../runs/log-text.ts';
import { readTail, readWindow } from '../runs/logs.ts';
import { sparkline } from '../runs/metrics/chart.ts';
import { crashOf, type Digest, resolveMetric, seriesNamed } from '../runs/metrics/digest.ts';
import { Digests } from '../runs/metrics/digests.ts';
import { curveOf } from '../runs/metrics/points.ts';
import type { Workspace } from '../supervisor/workspace.ts';
import { someOf, suggestion } from '../text/phrases.ts';
import { causeOfCrash, likelyCause } from './causes.ts';

export type Ending = Pick<Run, 'id' | 'status' | 'exitCode' | 'reason'>;
export type Judgement = { result: Result; reason: string | null };

const EVIDENCE_BYTES = 16 * 1024;

export function resultFrom(runId: string, digest: Digest, metric: string | null): Result {
  const series = metric === null ? [] : seriesNamed(digest, metric);
  const only = series.length === 1 ? series[0] : undefined;
  const newest = series.at(-1);
  return {
    id: runId,
    isAnswer: false,
    metric,
    value: only?.last.value ?? null,
    line: only?.last.line ?? null,
    seriesCount: only ? 1 : (newest?.last.series ?? 0),
    sparkline: newest ? sparkline(curveOf(newest)) : '',
    childId: null,
  };
}

export function describeAbsence(digest: Digest, metric: string): string {
  const { names } = digest.position;
  const meant = resolveMetric(digest, metric).names;
  if (meant.length > 1) return `in its log ${metric} could be ${meant.join(' or ')}. Name one of them.`;
  const [name, series] = digest.metrics.find(([name]) => name === meant[0]) ?? [];
  if (series) return `its log has no ${metric}, only ${series.at(-1)?.last.series} series of ${name}.`;
  const others = names.length > 0 ? ` It has ${someOf(names.toReversed())}.` : '';
  return `its log has no ${metric}.${suggestion(metric, names)}${others}`;
}

export async function judgeRun(workspace: Workspace, run: Ending, metric: string | null): Promise<Judgement> {
  const file = logPath(workspace.paths, run.id);
  const digest = await workspace.use(Digests).of(run.id, metric, true);
  const result = resultFrom(run.id, digest, metric);
  const causeAtEnd = async (): Promise<string | undefined> =>
    likelyCause(displayedLines((await readTail(file, EVIDENCE_BYTES)).bytes.toString()), run.exitCode);

  if (run.status === 'cancelled') return { result, reason: run.reason };
  if (run.status !== 'done')
    return { result, reason: run.reason ?? (await causeAtEnd()) ?? `exit code ${run.exitCode}` };
  const crash = crashOf(digest);
  if (crash) {
    const traceback = displayedLines((await readWindow(file, crash.offset, EVIDENCE_BYTES)).bytes.toString());
    const cause = causeOfCrash(traceback) ?? (await causeAtEnd());
    return { result, reason: `exit 0, but its log has a traceback at line ${crash.line}${cause ? ` (${cause})` : ''}` };
  }
  if (metric === null || result.seriesCount > 0) return { result: { ...result, isAnswer: true }, reason: run.reason };
  const cause = await causeAtEnd();
  return { result, reason: `exit 0, but ${describeAbsence(digest, metric)}${cause ? ` Likely cause: ${cause}` : ''}` };
}

/** `runs` are a node's, oldest first. Only answers at `frozenCommit` are measurements. */
export function tallyOf(
  runs: Run[],
  resultOf: (run: Run) => Result | undefined,
  metric: string | null,
  frozenCommit: string | null,
): Tally {
  const tally: Tally = { metric, runCount: 0, unanswered: 0, latest: null, measurements: [] };
  const byCommand = new Map<string, Measurement>();
  for (const run of runs) {
    if (run.endedAt === null) continue;
    const result = resultOf(run);
    tally.runCount++;
    tally.latest = { id: run.id, status: run.status, reason: run.reason };
    if (result?.isAnswer) tally.unanswered = 0;
    else if (run.status !== 'cancelled' || run.startedAt !== null) tally.unanswered++;
    if (!result?.isAnswer || result.metric !== metric || run.commit !== frozenCommit) continue;
    const { values = [], ambiguousRuns = [], line } = byCommand.get(run.command) ?? {};
    if (result.value !== null) values.push(result.value);
    if (result.seriesCount > 1) ambiguousRuns.push(run.id);
    if (result.value === null && line) continue;
    byCommand.delete(run.command);
    byCommand.set(run.command, {
      command: run.command,
      values,
      ambiguousRuns,
      runId: run.id,
      line: result.line,
      sparkline: result.sparkline,
      durationMs: run.startedAt === null ? null : run.endedAt - run.startedAt,
      device: run.device,
    });
  }
  return { ...tally, measurements: [...byCommand.values()] };
}
