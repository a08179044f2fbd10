/** Judges a link to a run's log. */
import { type Run, runs } from '../../../store/runs.ts';
import { logPath } from '../../runs/files.ts';
import { readLines } from '../../runs/logs.ts';
import { logIntegrity } from '../../runs/manifest/verify.ts';
import { opening } from '../../text/printable.ts';
import type { CheckContext } from '../context.ts';
import type { Citation } from '../documents/citation.ts';
import type { Judgement } from '../finding.ts';
import { TextWork } from '../text-work.ts';
import { claimsNumbers } from './numbers.ts';
import { formatLines, type LineRange, numberedLines, parseResultLink, readableLine } from './result-link.ts';

async function judgeLines({ workspace }: CheckContext, run: Run, label: string, cited?: LineRange): Promise<Judgement> {
  const claims = claimsNumbers(label);
  if (!cited && !claims) return { verdict: 'ok', detail: `Run ${run.id} exists, and is ${run.status}.` };
  const { first, last } = cited ?? { first: 1, last: 1e6 };
  const { lines, isCut } = await readLines(logPath(workspace.paths, run.id), first, last);
  const where = cited ? formatLines(cited) : 'any line';
  const fix = `\`orx metrics ${run.id} --json\` gives each value with its line.`;
  if (cited && !isCut && lines.length <= last - first)
    return { verdict: claims ? 'wrong-value' : 'not-found', detail: `The log ends before line ${last}. ${fix}` };
  // A progress bar's line may be huge, and its end is its last state.
  const shown = lines.slice(0, 20).map((line) => line.slice(-400));
  const excerpt = cited && numberedLines(shown, first);
  const missing = claims ? await workspace.use(TextWork).run('unsupportedNumbers', { label, lines }) : [];
  if (missing.length > 0 && !isCut) {
    const reads = cited ? `, which reads "${opening(shown.map(readableLine).join(' '), 200)}"` : '';
    return {
      verdict: 'wrong-value',
      detail: `${missing.join(', ')} is not on ${where} of the log${reads}. ${fix}`,
      excerpt,
    };
  }
  if (!cited || missing.length > 0)
    return {
      verdict: 'unverifiable',
      detail: `Cite the line that holds the number, as in orx:run/${run.id}#L12. ${fix}`,
    };
  const detail = claims
    ? `It stands on ${where} of the log.`
    : `The log has ${where}; the link's text holds no number.`;
  return { verdict: 'ok', detail, excerpt };
}

export async function judgeRun(context: CheckContext, { target, label }: Citation): Promise<Judgement> {
  const { workspace } = context;
  const link = parseResultLink(target);
  if (link?.path !== '')
    return { verdict: 'invalid-id', detail: 'Write orx:run/RUN#L12 or orx:run/RUN#L12-L20. Lines count from 1.' };
  const [run, another] = runs.withPrefix(workspace.db, link.reference);
  if (!run)
    return {
      verdict: 'not-found',
      detail: `There is no run ${link.reference}. Cite a run by its id, not its experiment's name; \`orx runs\` lists them.`,
    };
  if (another)
    return { verdict: 'invalid-id', detail: `Several runs begin with ${link.reference}. Give the whole id.` };
  const source = { kind: 'run', id: run.id, line: link.lines?.first } as const;
  const integrity = await logIntegrity(workspace.paths, run);
  if (integrity === 'changed' || integrity === 'missing') {
    const detail = `The log is ${integrity}: it no longer matches the run's manifest. Run the experiment again, and cite the new log.`;
    return { verdict: 'mismatch', detail, source };
  }
  const claim = label.replaceAll(run.id, '').replace(link.reference.length > 3 ? link.reference : run.id, '');
  return { ...(await judgeLines(context, run, claim, link.lines)), source };
}
