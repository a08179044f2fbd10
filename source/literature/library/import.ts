/** Takes in a person's own PDFs and bibliographies. One bad file costs only itself. */

import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { codeOf, Failure } from '../../platform/failure.ts';
import { readUserFile } from '../../platform/user-files.ts';
import { MOST_BIB_MB, readBibtex } from '../formats/in-worker.ts';
import type { BibEntry } from '../formats/parse-bibtex.ts';
import { kindOf } from '../ids.ts';
import { lookUpRecord, lookUpTitle } from '../registries/look-up.ts';
import { unconfirmedRecord } from '../registries/record.ts';
import type { Asker } from '../services/service.ts';
import { sameAuthor, titleKey, titlesMatch } from '../titles.ts';
import { readPdfFile, storeFile } from './files.ts';
import { abstractText } from './full-text.ts';
import {
  type Identity,
  identifyById,
  identifyInLibrary,
  namesFirstAuthor,
  type PdfFile,
  possibleTitles,
} from './matching.ts';
import { citedId, saveText, storedPaper } from './shelf.ts';

/** `file` is `path:line` for an entry of a bibliography. */
export type Import = {
  file: string;
  outcome: 'matched' | 'unmatched' | 'scan' | 'failed';
  id: string | null;
  title: string;
  detail: string | null;
};

/** With a `problem`, an `identity` rests on the bibliography's word alone. */
type Reference = { entry: BibEntry; place: string; identity?: Identity; problem?: string; hasPdf?: true };

/** Enough to share arXiv's requests, and few enough to hold their text in memory. */
const PDFS_AT_ONCE = 16;

const isBib = (path: string): boolean => /\.bib(tex)?$/i.test(path);

function failed(file: string, error: unknown): Import {
  if (!(error instanceof Failure)) throw error;
  return { file, outcome: 'failed', id: null, title: '', detail: error.message };
}

async function filesIn(folder: string, problems: Import[]): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    problems.push(failed(folder, new Failure('failed', `Cannot read the folder (${codeOf(error)}).`)));
    return [];
  });
  const files: string[] = [];
  for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(await filesIn(path, problems)));
    else if (isBib(path) || /\.pdf$/i.test(path)) files.push(path);
  }
  return files.sort();
}

async function resolveEntry(asker: Asker, entry: BibEntry): Promise<Pick<Reference, 'identity' | 'problem'>> {
  const { title, authors, year } = entry;
  const id = entry.ids.find((reading) => reading.id)?.id;
  if (!id && entry.ids[0]) return { problem: `Its id is impossible: ${entry.ids[0].reason}.` };
  if (!id && !title) return { problem: 'It has neither an id nor a title.' };
  const lookup = await (id ? lookUpRecord(asker, id) : lookUpTitle(asker, title, authors));
  if (!lookup.record) {
    const record = id && lookup.outcome === 'unreachable' && unconfirmedRecord(id, { title, authors, date: year });
    return { problem: lookup.reason, identity: record ? { id, record } : undefined };
  }
  const { record } = lookup;
  if (title && record.title && !titlesMatch(title, record.title))
    return { problem: `${id} is another paper: "${record.title}".` };
  const isTheirs =
    id || !authors[0] || record.authors.some((author) => authors.some((other) => sameAuthor(author, other)));
  return isTheirs
    ? { identity: { id: id ?? record.id, record } }
    : { problem: `Only ${record.id}, by other authors, has that title.` };
}

async function readReferences(asker: Asker, path: string, problems: Import[]): Promise<Reference[]> {
  const { entries, errors } = await readBibtex(
    (await readUserFile({ name: path, path }, MOST_BIB_MB, 'failed')).toString(),
  );
  if (entries.length + errors.length === 0)
    throw new Failure('usage', `${basename(path)} has no BibTeX entries. It must be UTF-8 text.`);
  for (const { line, message } of errors) problems.push(failed(`${path}:${line}`, new Failure('usage', message)));
  // Other sessions' requests would otherwise wait behind the whole file. arXiv's ids go in batches.
  const limit = pLimit(3);
  return Promise.all(
    entries.map(async (entry) => {
      const resolve = () => resolveEntry(asker, entry);
      const isArxiv = kindOf(entry.ids[0]?.id ?? '') === 'arxiv';
      return { entry, place: `${path}:${entry.line}`, ...(await (isArxiv ? resolve() : limit(resolve))) };
    }),
  );
}

function referenceFor(file: PdfFile, byTitle: Map<string, Reference>, references: Reference[]): Reference | undefined {
  const titled = possibleTitles(file).flatMap((key) => byTitle.get(key) ?? []);
  const name = basename(file.path);
  const attached = references.filter(
    ({ entry }) => entry.file.includes(name) && entry.file.split(/[:;/\\]/).includes(name),
  );
  // Reference managers give many attachments one name, such as "Full Text.pdf".
  return (
    titled.find(({ entry }) => namesFirstAuthor(file, entry)) ??
    (file.isScan && attached.length === 1 ? attached[0] : undefined)
  );
}

async function importPdf(asker: Asker, file: PdfFile, reference?: Reference): Promise<Import> {
  const identity = (await identifyById(asker, file)) ?? reference?.identity ?? identifyInLibrary(asker, file);
  const paper = await storeFile(asker, file, identity, reference?.entry);
  const isLocal = kindOf(paper.record.id) === 'local';
  if (reference && !file.isScan) reference.hasPdf = true;
  const advice = `${reference?.problem ?? 'No id or known title was found in it.'} To name it: orx paper FILE.pdf --as ID`;
  return {
    file: file.path,
    outcome: file.isScan ? 'scan' : isLocal ? 'unmatched' : 'matched',
    id: citedId(paper),
    title: paper.record.title,
    detail:
      paper.text.limitation ??
      (isLocal ? advice : paper.record.registry ? null : 'No registry could be reached to confirm it.'),
  };
}

async function importReference(
  { workspace: { db } }: Asker,
  { entry, place, identity, problem }: Reference,
): Promise<Import> {
  if (!identity || problem)
    return { file: place, outcome: 'unmatched', id: null, title: entry.title || entry.key, detail: problem ?? null };
  const { id, record } = identity;
  const text = { ...abstractText(record, 'Its full text has not been fetched yet.'), provisional: true };
  if (!storedPaper(db, record.id)) await saveText(db, record, text);
  return { file: place, outcome: 'matched', id, title: record.title, detail: null };
}

export async function importPaths(asker: Asker, paths: string[], note: (text: string) => void): Promise<Import[]> {
  const problems: Import[] = [];
  const files = new Set<string>();
  for (const path of paths) {
    const status = await stat(path).catch(() => undefined);
    if (!status) throw new Failure('failed', `${path} was not found. Nothing was added.`);
    for (const file of status.isDirectory() ? await filesIn(path, problems) : [path]) files.add(file);
  }
  if (files.size + problems.length === 0)
    throw new Failure('failed', `There is no PDF or .bib file in ${paths.join(', ')}.`);
  const references: Reference[] = [];
  for (const path of [...files].filter(isBib)) {
    note(`Looking up the entries of ${basename(path)}…`);
    await readReferences(asker, path, problems).then(
      (read) => references.push(...read),
      (error) => problems.push(failed(path, error)),
    );
  }
  const byTitle = new Map(references.map((reference) => [titleKey(reference.entry.title), reference]));
  const pdfs = [...files].filter((path) => !isBib(path));
  const imports: Import[] = [];
  for (let start = 0; start < pdfs.length; start += PDFS_AT_ONCE) {
    asker.signal?.throwIfAborted();
    if (start > 0) note(`Read ${start} of ${pdfs.length} PDFs…`);
    const read: PdfFile[] = [];
    for (const path of pdfs.slice(start, start + PDFS_AT_ONCE))
      await readPdfFile(path).then(
        (file) => read.push(file),
        (error) => problems.push(failed(path, error)),
      );
    imports.push(
      ...(await Promise.all(read.map((file) => importPdf(asker, file, referenceFor(file, byTitle, references))))),
    );
  }
  for (const reference of references) if (!reference.hasPdf) imports.push(await importReference(asker, reference));
  return [...imports, ...problems];
}
