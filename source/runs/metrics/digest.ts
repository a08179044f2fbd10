/** A small summary of a log: some metrics' curves and last values, and whether it shows a crash. It grows with the log without re-reading it. */
import { withoutSplit } from './labels.ts';
import { type Series, toValue } from './points.ts';
import { scanLog } from './read-log.ts';
import { MetricScanner, type ScanPosition, startOfLog, type Track } from './scanner.ts';

/** `mayBeHandled` is for a traceback that began inside a function, as one printed by an `except` block does. */
export type Crash = { line: number; offset: number; mayBeHandled: boolean };

export type Digest = {
  position: ScanPosition;
  /** By name, then in order. Of very many series only the first ones, the picked one and the last are here. */
  metrics: [name: string, series: Series[]][];
  /** The first certain one; else the last doubtful one. */
  crash: Crash | null;
};

export type DigestRequest = {
  file: string;
  hasEnded: boolean;
  /** As typed: `NAME` or `NAME@SERIES`. null reads no metric, and `*` all of them. */
  metric: string | null;
  curveSize: number;
  from?: Digest;
};

const KEPT_SERIES = 32;
const MOST_METRICS = 2000;
const PYTHON_CRASH = 'Traceback (most recent call last)';
const NODE_CRASH = 'Node.js v';
const CONTEXT = 400;

export const EVERY_METRIC = '*';

function splitPick(metric: string): { name: string; pick?: string } {
  const [, name = metric, pick] = /^(.+)@(\d+|last)$/.exec(metric) ?? [];
  return { name, pick };
}

/** The metrics that a name may mean: that very one, or else each that the log writes so after naming a split. */
function namesMeant({ position }: Digest, typed: string): string[] {
  const names = position.tracks
    .filter(({ name, written }) => typed === name || typed === written)
    .map(({ name }) => name);
  return names.includes(typed) ? [typed] : names;
}

/** The metric and series that `NAME` or `NAME@SERIES` means. A log's own `pass@1` is a name, not a pick. */
export function resolveMetric(digest: Digest, metric: string): { names: string[]; pick?: string } {
  const names = namesMeant(digest, metric);
  const { name, pick } = splitPick(metric);
  return names.length > 0 ? { names } : { names: namesMeant(digest, name), pick };
}

/** The series that the metric leaves to choose from; none where its name is ambiguous. */
export function seriesNamed(digest: Digest, metric: string): Series[] {
  const { names, pick } = resolveMetric(digest, metric);
  if (names.length !== 1) return [];
  const all = digest.metrics.find(([name]) => name === names[0])?.[1] ?? [];
  if (pick === undefined) return all;
  return pick === 'last' ? all.slice(-1) : all.filter(({ last }) => `${last.series}` === pick);
}

function extend(series: Series, track: Track, value: number, isRedraw: boolean, curveSize: number): void {
  if (!isRedraw) series.count++;
  const { last } = series;
  last.step = track.step;
  last.line = track.line;
  last.value = toValue(value);
  if (((series.count - 1) & (series.stride - 1)) !== 0) return;
  if (isRedraw) series.curve.pop();
  series.curve.push([track.step ?? series.count, last.value]);
  if (series.curve.length <= curveSize) return;
  series.curve = series.curve.filter((_, index) => index % 2 === 0);
  series.stride *= 2;
}

function crashAt(bytes: Buffer, at: number): Pick<Crash, 'mayBeHandled'> | undefined {
  const before = bytes.toString('latin1', Math.max(0, at - CONTEXT), at);
  const after = bytes.toString('latin1', at, at + CONTEXT);
  if (after.startsWith(NODE_CRASH))
    return /^\s+at /m.test(before) && before.endsWith('\n') ? { mayBeHandled: false } : undefined;
  if (/Exception ignored .*\n$/.test(before)) return undefined;
  const outermost = /File ".*", line \d+, in (\S+)/.exec(after)?.[1] ?? '<module>';
  return { mayBeHandled: !/^(<module>|_run_module_as_main|_bootstrap)/.test(outermost) };
}

export function digestLog({ file, hasEnded, metric, curveSize, from }: DigestRequest): Digest {
  const position = from?.position ?? startOfLog();
  const metrics = new Map(from?.metrics);
  let crash = from?.crash ?? null;
  const { name: unpicked, pick } = splitPick(metric ?? '');
  // Only a later line may show that `loss` means `val_loss`, so each split's is read from the start.
  const isWanted = (name: string): boolean =>
    metric === EVERY_METRIC
      ? metrics.size < MOST_METRICS
      : [name, withoutSplit(name)].some((form) => form === metric || form === unpicked);

  const scanner = new MetricScanner(position, isWanted, (track, value, isRedraw) => {
    let all = metrics.get(track.name);
    if (!all) {
      all = [];
      metrics.set(track.name, all);
    }
    let series = all[all.length - 1];
    if (series?.last.series !== track.series) {
      if (all.length > KEPT_SERIES && `${series?.last.series}` !== pick) all.pop();
      series = { count: 0, last: { series: track.series, step: null, value: 0, line: 0 }, stride: 1, curve: [] };
      all.push(series);
    }
    extend(series, track, value, isRedraw, curveSize);
  });

  // Stopping at each traceback gives its line number.
  scanLog(file, scanner, hasEnded, (bytes) => {
    const start = position.offset;
    const marks = [PYTHON_CRASH, NODE_CRASH].flatMap((mark) => {
      const found = [];
      for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1)) found.push(at);
      return found;
    });
    for (const at of marks.sort((a, b) => a - b)) {
      const seen = crash?.mayBeHandled === false ? undefined : crashAt(bytes, at);
      if (!seen) continue;
      scanner.push(bytes.subarray(position.offset - start, at));
      crash = { line: position.line, offset: start + at, ...seen };
    }
    scanner.push(bytes.subarray(position.offset - start));
  });
  return { position, metrics: [...metrics], crash };
}

/** A handled exception after which the metric went on is no crash. */
export function crashOf({ crash, metrics }: Digest): Crash | null {
  const wentOn = metrics.some(([, all]) => (all.at(-1)?.last.line ?? 0) > (crash?.line ?? 0));
  return crash?.mayBeHandled && wentOn ? null : crash;
}
