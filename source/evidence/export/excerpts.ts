/** What takes the place of a link that only orx can open. */

import { pagesOf } from '../../../store/papers.ts';
import { runs } from '../../../store/runs.ts';
import { kindOf, paperUrl, readPaperId } from '../../literature/ids.ts';
import { storedPaper } from '../../literature/library/shelf.ts';
import { logPath } from '../../runs/files.ts';
import { readLines } from '../../runs/logs.ts';
import { LOG_ENTRY, readManifest } from '../../runs/manifest/manifest.ts';
import type { Workspace } from '../../supervisor/workspace.ts';
import { short } from '../../text/phrases.ts';
import { formatFields } from '../../text/table.ts';
import { pagesOfAddress } from '../documents/addresses.ts';
import type { Finding } from '../finding.ts';
import { type LineRange, numberedLines, parseResultLink } from '../results/result-link.ts';

/** A web address, or a file to write. */
export type Replacement = { address: string; content?: string };

function excerptFile(name: string, fields: Parameters<typeof formatFields>[0], body: string): Replacement {
  const content = `${[formatFields(fields), body].filter(Boolean).join('\n\n')}\n`;
  return { address: `evidence/${name.replace(/[^\w.-]+/g, '-').slice(-150)}.txt`, content };
}

const suffixOf = (lines?: LineRange): string =>
  lines ? `-L${[...new Set([lines.first, lines.last])].join('-L')}` : '';

/** Only the cited lines, since the rest of a log may hold what was never meant to be shared. */
async function ofRun({ db, paths }: Workspace, id: string, cited?: LineRange): Promise<Replacement> {
  const run = runs.require(db, id);
  const manifest = await readManifest(paths, run).catch(() => undefined);
  const lines = cited ? (await readLines(logPath(paths, id), cited.first, cited.last)).lines : [];
  const fields = {
    Run: id,
    Status: run.status,
    Commit: run.commit,
    Command: manifest?.run.command,
    Device: run.device,
    'SHA-256 of the log': manifest?.files.find(({ path }) => path === LOG_ENTRY)?.sha256,
  };
  return excerptFile(`run-${id}${suffixOf(cited)}`, fields, numberedLines(lines, cited?.first ?? 1));
}

function ofPaper({ db }: Workspace, target: string): Replacement | undefined {
  const id = readPaperId(target)?.id;
  if (!id || !/^(local|arxiv|doi|pmid|pmcid|openalex):/i.test(target)) return undefined;
  const cited = pagesOfAddress(target);
  const stored = storedPaper(db, id);
  const publicId = [id, ...(stored?.record.ids ?? [])].find((one) => kindOf(one) !== 'local');
  if (publicId) return { address: paperUrl(publicId, cited?.first) };
  if (!stored) return undefined;
  const pages = cited ? pagesOf(db, stored.text.id, cited.first, cited.last) : [];
  const body = pages.map(({ number, text }) => `Page ${number}\n\n${text}`).join('\n\n');
  return excerptFile(
    `${id}${cited ? `-p${cited.first}-${cited.last}` : ''}`,
    { Paper: stored.record.title, Id: id },
    body,
  );
}

/** Undefined for a citation that needs none, or that leads nowhere. */
export async function replacementFor(
  workspace: Workspace,
  { target, source, excerpt = '' }: Finding,
): Promise<Replacement | undefined> {
  const link = parseResultLink(target);
  if (!link) return ofPaper(workspace, target);
  if (source?.kind === 'run') return ofRun(workspace, source.id, link.lines);
  if (source?.kind !== 'file') return undefined;
  const name = `${short(source.commit)}-${source.path.replaceAll('/', '--')}${suffixOf(link.lines)}`;
  return excerptFile(name, { File: source.path, Commit: source.commit }, excerpt);
}
