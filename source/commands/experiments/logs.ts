import { StringDecoder } from 'node:string_decoder';
import { type Run, runs } from '../../../store/runs.ts';
import { within } from '../../platform/deadline.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { logPath } from '../../runs/files.ts';
import { displayedLines, readableText } from '../../runs/log-text.ts';
import { countNewlines, type LogWindow, lineAt, offsetOfLine, readTail, readWindow } from '../../runs/logs.ts';
import { withLogWorker } from '../../runs/metrics/digests.ts';
import { countOf } from '../../text/phrases.ts';
import { ANY_READER, type Call, defineCommand, type Flags } from '../command.ts';
import { runOf } from './subject.ts';

/** `start` and `end` are byte offsets. `firstLine` is null where counting lines would mean reading a huge log. */
export type LogExcerpt = {
  runId: string;
  path: string;
  text: string;
  start: number;
  end: number;
  size: number;
  firstLine: number | null;
  matches?: { line: number; text: string }[];
};

const DEFAULT_BYTES = 64 * 1024;
const MOST_BYTES = 16 * 2 ** 20;
/** Lines are numbered unasked only this far into a log. */
const CHEAP_TO_COUNT = 8 * 2 ** 20;
const SEARCH_SECONDS = 120;
const CAUTION = 'Truncated output is not evidence of absence';

const flags = {
  head: { help: 'Show the start instead of the end' },
  bytes: { value: 'N', as: 'integer', help: `How much to show (default ${DEFAULT_BYTES})` },
  range: { value: 'A:B', help: 'Show the bytes from A up to B, counted from 0' },
  lines: { value: 'A:B', help: 'Show lines A to B, counted from 1' },
  grep: { value: 'PATTERN', help: 'Show the lines of the whole log that match a regular expression, numbered' },
  numbers: { help: 'Start each line with its number, for citing' },
  collapse: { help: "Show only a progress bar's last redraw" },
  follow: { help: 'Go on printing until the run ends' },
  path: { help: "Print the log file's path" },
} as const satisfies Flags;

type LogsCall = Call<{ run: { value: 'RUN' } }, typeof flags>;

/** `A:B`, `A:`, `:B`, or for one line `A`. */
function parseSpan(flag: 'range' | 'lines', typed: string): [number, number | undefined] {
  const least = flag === 'lines' ? 1 : 0;
  const [whole, from, mark, to] = /^L?(\d{0,15})([:-]?)L?(\d{0,15})$/.exec(typed) ?? [];
  const first = from ? Number(from) : least;
  const last = to ? Number(to) : mark ? undefined : first;
  if (whole && (mark || flag === 'lines') && first >= least && first <= (last ?? first)) return [first, last];
  throw new Failure('usage', `--${flag} takes A:B, counted from ${least} and with A no larger than B, not "${typed}".`);
}

function checkFlags({ flags: given, json }: LogsCall): void {
  const modes = (['range', 'lines', 'grep', 'path'] as const).filter(
    (name) => given[name] !== undefined && given[name] !== false,
  );
  const clashing = [
    ...modes,
    ...(given.follow ? ['follow'] : []),
    ...(given.head && given.grep === undefined ? ['head'] : []),
  ];
  if (given.follow) clashing.push(...(json ? ['json'] : []), ...(given.numbers ? ['numbers'] : []));
  if (clashing.length > 1) throw new Failure('usage', `--${clashing[0]} and --${clashing[1]} cannot be combined.`);
  if (given.bytes === 0) throw new Failure('usage', '--bytes must be more than 0.');
}

async function chooseWindow({ flags: { head, bytes, range, lines } }: LogsCall, file: string): Promise<LogWindow> {
  const read = (start: number | 'end', length: number): Promise<LogWindow> =>
    readWindow(file, start, Math.min(length, bytes ?? MOST_BYTES, MOST_BYTES));
  if (range !== undefined) {
    const [start, end = MOST_BYTES + start] = parseSpan('range', range);
    return read(start, end - start);
  }
  if (lines !== undefined) {
    const [first, last] = parseSpan('lines', lines);
    const start = await offsetOfLine(file, first);
    return read(start, last === undefined ? MOST_BYTES : (await offsetOfLine(file, last + 1)) - start);
  }
  const window = await read(head ? 0 : 'end', bytes ?? DEFAULT_BYTES);
  // Half a line can mislead: `val_loss` cut short reads as `loss`.
  const whole = bytes === undefined && window.start > 0 ? window.bytes.indexOf('\n') + 1 : 0;
  return whole < window.bytes.length / 2
    ? { ...window, bytes: window.bytes.subarray(whole), start: window.start + whole }
    : window;
}

function describeWindow({ bytes, start, size }: LogWindow, firstLine: number | null, run: Run): string {
  const end = start + bytes.length;
  const lines =
    firstLine && bytes.length > 0 ? ` (lines ${firstLine}-${firstLine + countNewlines(bytes.subarray(0, -1))})` : '';
  const outside = [start > 0 && `${start} bytes before`, end < size && `${size - end} bytes after`].filter(Boolean);
  const state = run.endedAt === null ? ` The run is still ${run.status}.` : '';
  const shown = `Showing bytes ${start}-${end} of ${size}${lines}`;
  return outside.length === 0
    ? `${shown}: the whole log.${state} ${CAUTION}, should anything else cut this short.`
    : `${shown}. Not shown: ${outside.join(' and ')}.${state} ${CAUTION}: --grep searches the whole log.`;
}

/** For a span that begins after the log's last byte. */
async function describeShortfall(file: string, size: number, run: Run): Promise<string> {
  const lines = size === 0 ? 0 : await lineAt(file, size - 1);
  return `The log has only ${countOf(lines, 'line')}.${run.endedAt === null ? ` The run is still ${run.status}.` : ''}`;
}

async function search(call: LogsCall, file: string, pattern: string): Promise<NonNullable<LogExcerpt['matches']>> {
  try {
    new RegExp(pattern);
  } catch (error) {
    throw new Failure('usage', `${messageOf(error)}. Put a backslash before a character such as ( or [ to match it.`);
  }
  const keep = call.flags.head ? 'first' : 'last';
  const byteLimit = Math.min(call.flags.bytes ?? DEFAULT_BYTES, MOST_BYTES);
  const late = (): never => {
    throw new Failure('timedOut', `The search took over ${SEARCH_SECONDS} s. Try a simpler pattern.`);
  };
  const { matches, total } = await within({ ms: SEARCH_SECONDS * 1000, late, signal: call.signal }, (signal) =>
    withLogWorker(signal, (worker) => worker.run('searchLog', { file, pattern, byteLimit, keep })),
  );
  const shown =
    total > matches.length
      ? `the ${keep} ${matches.length} of ${total} matching lines`
      : countOf(total, 'matching line');
  call.note(`Searched the whole log. Showing ${shown}. ${CAUTION}.`);
  return matches;
}

async function follow({ workspace, signal, write, note }: LogsCall, runId: string, from: number): Promise<void> {
  const decoder = new StringDecoder();
  let [offset, held, hasGrown] = [from, '', false];
  const unsubscribe = workspace.db.onChange((changes) => {
    hasGrown ||= changes.get('log')?.has(runId) === true;
  });
  const hasEnded = (): boolean => runs.require(workspace.db, runId).endedAt !== null;
  try {
    for (;;) {
      const wasEnded = hasEnded();
      hasGrown = false;
      const { bytes, size } = await readWindow(logPath(workspace.paths, runId), offset, DEFAULT_BYTES);
      offset += bytes.length;
      // A colour code or line ending may be cut in two.
      const text = held + decoder.write(bytes);
      held = /(\r+|\x1b(\[[\d;?]{0,32})?)$/.exec(text.slice(-40))?.[0] ?? '';
      await write(readableText(text.slice(0, text.length - held.length)));
      if (offset < size) continue;
      if (wasEnded) break;
      await workspace.until(() => hasGrown || hasEnded() || undefined, signal);
    }
  } finally {
    unsubscribe();
  }
  note(`Run ${runId} ended: ${runs.require(workspace.db, runId).status}.`);
}

export const runLogs = defineCommand({
  name: 'logs',
  summary: "Print part of a run's log, by default its end",
  details:
    "An experiment's slug stands for its latest run. Colour codes are removed, and each redraw of a progress bar gets a line.",
  args: { run: { value: 'RUN', completes: 'run' } },
  flags,
  callers: ANY_READER,
  view: 'run',
  async run(call): Promise<LogExcerpt> {
    checkFlags(call);
    const run = runOf(call, call.args.run);
    const path = logPath(call.workspace.paths, run.id);
    const { grep, numbers, collapse } = call.flags;
    if (call.flags.path || grep !== undefined) {
      const matches = grep === undefined ? undefined : await search(call, path, grep);
      const text = readableText(matches?.map(({ line, text }) => `${line}:${text}\n`).join('') ?? `${path}\n`);
      const { size } = await readTail(path, 0);
      if (!call.json) await call.write(text);
      return { runId: run.id, path, text, start: 0, end: size, size, firstLine: null, matches };
    }
    const window = await chooseWindow(call, path);
    const { bytes, start, size } = window;
    const isCounted = numbers || call.flags.lines !== undefined || start <= CHEAP_TO_COUNT;
    const firstLine = isCounted ? await lineAt(path, start) : null;
    const raw = collapse
      ? displayedLines(bytes.toString())
          .map((line) => `${line}\n`)
          .join('')
      : bytes.toString();
    const text = readableText(raw, numbers ? (firstLine ?? 1) : undefined);
    const isOpenEnded = !call.json && text !== '' && !text.endsWith('\n');
    // Only a terminal may get a newline that the log lacks. Elsewhere the note brings its own.
    const closesLine = isOpenEnded && call.columns !== undefined && !call.flags.follow;
    if (!call.json) await call.write(closesLine ? `${text}\n` : text);
    if (call.flags.lines !== undefined && start === size) call.note(await describeShortfall(path, size, run));
    else call.note(`${isOpenEnded && !closesLine ? '\n' : ''}${describeWindow(window, firstLine, run)}`);
    if (call.flags.follow) await follow(call, run.id, start + bytes.length);
    return { runId: run.id, path, text, start, end: start + bytes.length, size, firstLine };
  },
  text: () => '',
});
