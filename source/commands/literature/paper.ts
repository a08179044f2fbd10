import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { quote } from 'shlex';
import { kindOf, paperUrl, parsePaperId, readPaperId } from '../../literature/ids.ts';
import { readPdfFile, storeFile } from '../../literature/library/files.ts';
import { identifyById, identifyInLibrary } from '../../literature/library/matching.ts';
import { openPaper } from '../../literature/library/open.ts';
import { parsePageRange, type Reading, readPaper } from '../../literature/library/reading.ts';
import { type StoredPaper, storedPaper } from '../../literature/library/shelf.ts';
import { lookUpRecord, requireRecord } from '../../literature/registries/look-up.ts';
import { unconfirmedRecord } from '../../literature/registries/record.ts';
import { describeText } from '../../literature/wording.ts';
import { Failure } from '../../platform/failure.ts';
import { isInside } from '../../platform/user-files.ts';
import { artifactsDirectory } from '../../projects/registry.ts';
import { someOf } from '../../text/phrases.ts';
import { ANY_READER, type Call, defineCommand } from '../command.ts';

type Caller = Pick<Call, 'workspace' | 'env' | 'signal' | 'caller' | 'project' | 'note'>;

function namesFile(typed: string, cwd: string): boolean {
  const isPdf = /\.pdf$/i.test(typed) && !/^https?:/i.test(typed);
  const exists = existsSync(resolve(cwd, typed));
  return readPaperId(typed)?.id ? isPdf && exists : exists || (isPdf && !/^\d{4}\.\d+(v\d+)?\.pdf$/.test(typed));
}

/** Only a person can say which paper a file is: an agent could write one that claims to be any. */
async function openFile(call: Caller, path: string, claimed?: string): Promise<StoredPaper> {
  const { workspace, caller } = call;
  if (caller.role === 'run') throw new Failure('refused', 'A run may only read papers by id.');
  if (caller.session) {
    const project = call.project();
    const folders = [caller.session.worktree, project.path, artifactsDirectory(workspace.paths, project.id)];
    if (!(await isInside(path, folders)))
      throw new Failure(
        'refused',
        'An agent may add only a PDF in its worktree, the project or the artifacts folder. Ask the person to run `orx library add` on it.',
      );
    return storeFile(call, await readPdfFile(path));
  }
  const id = claimed === undefined ? undefined : parsePaperId(claimed);
  if (id && kindOf(id) === 'local') throw new Failure('usage', '--as takes a public id, such as a DOI.');
  const file = await readPdfFile(path);
  if (!id) {
    const known = storedPaper(workspace.db, file.localId);
    if (known && kindOf(known.record.id) !== 'local') return known;
    return storeFile(call, file, (await identifyById(call, file)) ?? identifyInLibrary(call, file));
  }
  const lookup = await lookUpRecord(call, id);
  if (lookup.outcome === 'unreachable') call.note(`${id} could not be confirmed. ${lookup.reason}`);
  const record = lookup.outcome === 'unreachable' ? unconfirmedRecord(id, {}) : requireRecord(lookup, id);
  return storeFile(call, file, { id, record });
}

function formatReading(reading: Reading, find?: string): string {
  const { id, kind, status, matches, remaining } = reading;
  const unit = kind === 'pdf' ? 'page' : 'section';
  const heading = [
    `# ${reading.title || '(no title on record)'}`,
    status && `${status.toUpperCase()}: this paper has been ${status}. Do not cite it as evidence.`,
    [someOf(reading.authors), reading.publicationDate, id].filter(Boolean).join(' · '),
    describeText(reading),
  ];
  const pages = reading.pages.map(({ page, heading, url, text }) => {
    const mark =
      kind === 'abstract' ? 'abstract' : `${unit} ${page} of ${reading.pageCount}${heading ? `: ${heading}` : ''}`;
    return `--- ${mark} · ${url} ---\n${text || (kind === 'abstract' ? '(No abstract is on record either.)' : '(This page has no text.)')}`;
  });
  const passages = matches?.map(
    ({ page, text }) =>
      `--- ${kind === 'abstract' ? 'abstract' : `${unit} ${page}`} · ${paperUrl(id, kind === 'pdf' ? page : undefined)} ---\n${text}`,
  );
  const continuing = `orx paper ${quote(id)} --page ${remaining}${find === undefined ? '' : ` --find ${quote(find)}`}`;
  return [
    heading.filter(Boolean).join('\n'),
    ...(passages ?? pages),
    matches?.length === 0 && `No match for "${find}". Try fewer words; figures and formulas may not be in the text.`,
    remaining && `There is more. Continue with: ${continuing}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const paperCommand = defineCommand({
  name: 'paper',
  summary: "Print a paper's own text, page by page",
  details:
    'ID is an arXiv id, DOI, PMID, PMCID or OpenAlex id, a link to one, or a PDF file. The text is kept in the library and then works offline. Unless it goes to a terminal, long output stops at a page boundary and names the command that continues.',
  args: { paper: { value: 'ID' } },
  flags: {
    page: { value: 'N|A-B', help: "Only these pages, counting the PDF's pages from 1" },
    find: { value: 'TEXT', help: 'Only the passages that hold this text, with their pages' },
    full: { help: "Every page at once. An agent's output still stops at its tool's limit" },
    source: {
      value: 'NAME',
      choices: ['alphaxiv', 'arxiv', 'openalex', 'crossref', 'biorxiv', 'pubmed'],
      help: 'Ask only this registry about a paper that is not yet in the library',
    },
    as: { value: 'ID', help: 'The paper that the PDF file is a copy of', callers: [] },
    id: { help: 'Print only the canonical id, with no network' },
  },
  callers: ANY_READER,
  view: 'paper',
  async run(call): Promise<Reading | { id: string }> {
    const { args, flags, caller } = call;
    const isFile = namesFile(args.paper, call.cwd);
    if (flags.id && (!isFile || readPaperId(args.paper))) return { id: parsePaperId(args.paper) };
    if (flags.id)
      throw new Failure(
        'usage',
        `--id reads an id, not a file. \`orx paper ${quote(args.paper)}\` adds the file and shows its id.`,
      );
    if (flags.as !== undefined && !isFile)
      throw new Failure('usage', '--as goes with a PDF file: orx paper FILE.pdf --as ID.');
    const range = flags.page === undefined ? undefined : parsePageRange(flags.page);
    const paper = isFile
      ? await openFile(call, resolve(call.cwd, args.paper), flags.as)
      : await openPaper(call, parsePaperId(args.paper), flags.source === 'alphaxiv' ? 'arxiv' : flags.source);
    call.signal.throwIfAborted();
    if (paper.text.kind === 'pdf' && paper.text.provisional && !/v\d/i.test(args.paper))
      call.note('This is the version in the library. A newer one could not be fetched.');
    // An agent that was started outside orx calls as the person, through a pipe.
    const isLimited = caller.session !== undefined || !(flags.full || call.json || call.columns);
    return readPaper(call.workspace.db, paper, { range, find: flags.find, isLimited, sessionId: caller.session?.id });
  },
  text: (data, { flags }) => ('pages' in data ? formatReading(data, flags.find) : data.id),
  exitCode: (data) => ('matches' in data && data.matches?.length === 0 ? 1 : 0),
});
