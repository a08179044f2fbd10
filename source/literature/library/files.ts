/** Adds a PDF from this machine to the library. */

import { basename } from 'node:path';
import pLimit from 'p-limit';
import type { Db } from '../../../store/database.ts';
import { readUserFile } from '../../platform/user-files.ts';
import type { BibEntry } from '../formats/parse-bibtex.ts';
import { prepareToReadPdf, readPdf } from '../formats/pdf.ts';
import { versionOf, withoutVersion } from '../ids.ts';
import { unconfirmedRecord } from '../registries/record.ts';
import { MOST_PDF_MB } from '../services/request.ts';
import type { Asker } from '../services/service.ts';
import { pdfText, stampedId } from './full-text.ts';
import { guessedTitle, type Identity, type PdfFile } from './matching.ts';
import { moveText, type StoredPaper, saveText, storedPaper } from './shelf.ts';

export async function readPdfFile(path: string): Promise<PdfFile> {
  prepareToReadPdf();
  return { ...(await readPdf(await readUserFile({ name: path, path }, MOST_PDF_MB, 'failed'), basename(path))), path };
}

async function store(db: Db, file: PdfFile, identity?: Identity, entry?: BibEntry): Promise<StoredPaper> {
  const known = storedPaper(db, file.localId);
  if (known && !identity) return known;
  const described = entry
    ? { title: entry.title, authors: entry.authors, date: entry.year }
    : { title: guessedTitle(file) };
  const record = identity?.record ?? unconfirmedRecord(file.localId, described);
  const stamp = stampedId(file);
  const version = versionOf(stamp && withoutVersion(stamp) === record.id ? stamp : (identity?.id ?? ''));
  if (!known) return saveText(db, record, { ...pdfText(file, file.path), localId: file.localId, version });
  moveText(db, known.text, record, version);
  return storedPaper(db, file.localId) as StoredPaper;
}

const oneAtATime = pLimit(1);

/** With no identity the file is its own paper, `local:HASH`. A file is stored once; a later identity renames it. */
export const storeFile = (asker: Asker, file: PdfFile, identity?: Identity, entry?: BibEntry): Promise<StoredPaper> =>
  oneAtATime(() => store(asker.workspace.db, file, identity, entry));
