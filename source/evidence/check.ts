/** Checks texts and files: one finding for each citation, in the order of the text. */

import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, extname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { MOST_BIB_MB, readBibtex } from '../literature/formats/in-worker.ts';
import type { BibEntry } from '../literature/formats/parse-bibtex.ts';
import { within } from '../platform/deadline.ts';
import { Failure } from '../platform/failure.ts';
import { suggestion } from '../text/phrases.ts';
import type { CheckContext } from './context.ts';
import type { Citation } from './documents/citation.ts';
import type { Format } from './documents/read-citations.ts';
import type { Finding, Judgement } from './finding.ts';
import { PaperJudge } from './papers/judge-paper.ts';
import { remembered } from './remembered.ts';
import { FileJudge } from './results/judge-file.ts';
import { judgeRun } from './results/judge-run.ts';
import { checkedText, readTextFile } from './text-file.ts';
import { TextWork } from './text-work.ts';

/** `name` is how findings refer to it. */
export type NamedFile = { name: string; path: string };

/** Where a text's citation keys are looked up: in the `named` files, or else in any `.bib` file of the `folders`. */
type Bibliographies = { named: string[]; folders: string[] };

/** Enough for arXiv's ids to travel in one request. */
const AT_ONCE = 50;
const LEAST_WAIT_MS = 5000;
const FORMATS: Record<string, Format | 'bibtex'> = { '.bib': 'bibtex', '.tex': 'latex', '.txt': 'text' };

const UNVERIFIABLE = {
  'author-year': 'An author and a year name no one paper. Add a link, an id or a citation key.',
  address: 'This address holds no id to look up. Link to its DOI or arXiv id, or add its PDF with `orx library add`.',
  note: 'The note for this quotation names no paper. Add a link or an id to it.',
};

function formatOf(name: string, text: string): Format | 'bibtex' {
  if (extname(name) !== '') return FORMATS[extname(name).toLowerCase()] ?? 'markdown';
  if (/^(?:\s|%.*\n)*@\w+\s*\{/.test(text.slice(0, 10_000).replaceAll('\r', ''))) return 'bibtex';
  return /^\\(documentclass|section|begin\{document)/m.test(text) ? 'latex' : 'markdown';
}

async function bibFilesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => name.endsWith('.bib')).map((name) => join(folder, name));
}

/** Even after the deadline a citation gets a moment, which is enough for any that needs no service. */
function beforeDeadline(judging: Promise<Judgement>, deadline?: number): Promise<Judgement> {
  if (deadline === undefined) return judging;
  const late = (): Judgement => ({
    verdict: 'unverifiable',
    detail: 'The services did not answer in time. Check again later.',
  });
  return within({ ms: Math.max(deadline - Date.now(), LEAST_WAIT_MS), late }, () => judging);
}

/** Every key of a bibliography, with the entry of each that is cited. */
type Entries = Map<string, BibEntry | undefined>;

class Check {
  private readonly papers: PaperJudge;
  private readonly files: FileJudge;
  private readonly limit = pLimit(AT_ONCE);
  private readonly seen = new Set<string>();

  constructor(
    private readonly context: CheckContext,
    private readonly followsInputs = false,
  ) {
    this.papers = new PaperJudge(context);
    this.files = new FileJudge(context);
  }

  /** `main` is the LaTeX file that includes it, whose folder its own paths are relative to. */
  async file({ name, path }: NamedFile, given: string[], main: NamedFile = { name, path }): Promise<Finding[]> {
    if (this.seen.has(path)) return [];
    this.seen.add(path);
    const folder = dirname(main.path);
    return this.text(name, await readTextFile(name, path), { named: given, folders: [folder, dirname(folder)] }, main);
  }

  async text(name: string, text: string, { named, folders }: Bibliographies, main?: NamedFile): Promise<Finding[]> {
    const format = formatOf(name, text);
    if (format === 'bibtex') return this.bibliography(name, text);
    const { citations, bibliographies, inputs } = await this.context.workspace
      .use(TextWork)
      .run('citations', { text, format });
    const all = [...bibliographies.map((file) => resolve(folders[0] ?? '', file)), ...named];
    const keys = citations.flatMap(({ kind, target }) => (kind === 'key' || kind === 'possible-key' ? target : []));
    const entries = keys.length > 0 ? await this.entriesOf({ named: all, folders }, keys) : undefined;
    const cited = citations.filter(({ kind, target }) => kind !== 'possible-key' || entries?.has(target));
    // Those of one paper go together, so that its text is prepared once.
    const judged = new Map(
      cited
        .toSorted((a, b) => Number(a.target > b.target) - Number(a.target < b.target))
        .map((citation) => [citation, this.finding(name, citation, () => this.judge(citation, entries))]),
    );
    const findings = await Promise.all(cited.flatMap((citation) => judged.get(citation) ?? []));
    for (const input of main && this.followsInputs ? inputs : []) {
      const beside = (file = ''): string => join(dirname(file), input);
      const included = { name: beside(main?.name), path: beside(main?.path) };
      if (existsSync(included.path)) findings.push(...(await this.file(included, all, main)));
    }
    return findings;
  }

  private readonly bibTextIn = remembered((path) => readTextFile(path, path, MOST_BIB_MB));

  /** Undefined when there is no bibliography. */
  private async entriesOf({ named, folders }: Bibliographies, keys: string[]): Promise<Entries | undefined> {
    const paths =
      named.length > 0 ? named : (await Promise.all(folders.map(bibFilesIn))).find(({ length }) => length > 0);
    const read = await Promise.all(
      [...new Set(paths)].filter(existsSync).map(async (path) => readBibtex(await this.bibTextIn(path), keys)),
    );
    if (read.length === 0) return undefined;
    const found: Entries = new Map(read.flatMap(({ skipped }) => skipped.map((key) => [key, undefined])));
    // As in BibTeX, the first entry of a key wins.
    for (const entry of read.flatMap(({ entries }) => entries).reverse()) found.set(entry.key, entry);
    return found;
  }

  private async bibliography(file: string, text: string): Promise<Finding[]> {
    const { entries, errors } = await readBibtex(text);
    const judged = entries.map((entry) => {
      const citation: Citation = { kind: 'key', line: entry.line, target: entry.key, label: '', quotations: [] };
      return this.finding(file, citation, () => this.papers.judgeEntry(entry, citation));
    });
    const unread = errors.map(
      ({ line, message }): Finding => ({
        file,
        line,
        target: 'BibTeX',
        verdict: 'unverifiable',
        detail: `This entry cannot be read (${message}). Check its braces and commas.`,
      }),
    );
    return [...(await Promise.all(judged)), ...unread].sort((a, b) => a.line - b.line);
  }

  private finding(file: string, { line, target }: Citation, judge: () => Promise<Judgement>): Promise<Finding> {
    return this.limit(async () => {
      // Each citation gets a turn of the event loop, so that keystrokes pass in between.
      await new Promise(setImmediate);
      this.context.signal?.throwIfAborted();
      const { verdict, ...rest } = await beforeDeadline(judge(), this.context.deadline).catch(
        (error: unknown): Judgement | Promise<never> =>
          error instanceof Failure ? { verdict: 'unverifiable', detail: error.message } : Promise.reject(error),
      );
      return { file, line, target, verdict, ...rest };
    });
  }

  private async judge(citation: Citation, entries?: Entries): Promise<Judgement> {
    const { kind, target } = citation;
    if (kind === 'paper') return this.papers.judgeLink(citation);
    if (kind === 'run') return judgeRun(this.context, citation);
    if (kind === 'file') return this.files.judge(citation);
    if (kind !== 'key' && kind !== 'possible-key') return { verdict: 'unverifiable', detail: UNVERIFIABLE[kind] };
    if (!entries)
      return {
        verdict: 'unverifiable',
        detail: 'No bibliography was found. Check this file together with its .bib file.',
      };
    const entry = entries.get(target);
    if (entry) return this.papers.judgeEntry(entry, citation);
    const nearest = suggestion(target, [...entries.keys()]);
    return {
      verdict: 'not-found',
      detail: `The bibliography has no such key.${nearest} \`orx cite ID\` prints a paper's entry.`,
    };
  }
}

/** The `.bib` files among them also serve as the others' bibliography. */
export async function checkFiles(
  context: CheckContext,
  files: NamedFile[],
  { followsInputs }: { followsInputs: boolean },
): Promise<Finding[]> {
  const check = new Check(context, followsInputs);
  const given = files.map(({ path }) => path).filter((path) => formatOf(path, '') === 'bibtex');
  const findings: Finding[][] = [];
  for (const file of files) findings.push(await check.file(file, given));
  return findings.flat();
}

/** For a text that is not a file. Its bibliography is in the first of the `folders` that has one. */
export const checkText = async (
  context: CheckContext,
  name: string,
  text: string,
  folders: string[],
): Promise<Finding[]> => new Check(context).text(name, checkedText(name, text), { named: [], folders });
