/** Judges citations of papers: that the paper exists, is the one meant, stands, was read, and says what is quoted. */
import { type PaperRecord, pagesOf, papersTitled } from '../../../store/papers.ts';
import type { BibEntry } from '../../literature/formats/parse-bibtex.ts';
import { type IdReading, kindOf, readPaperId, withoutVersion } from '../../literature/ids.ts';
import { openPaper } from '../../literature/library/open.ts';
import { type StoredPaper, storedPaper } from '../../literature/library/shelf.ts';
import { findMentions } from '../../literature/mentions.ts';
import { type Lookup, lookUpRecord, lookUpTitle } from '../../literature/registries/look-up.ts';
import { titleKey, titlesMatch } from '../../literature/titles.ts';
import { Failure } from '../../platform/failure.ts';
import type { CheckContext } from '../context.ts';
import type { Citation } from '../documents/citation.ts';
import { type Judgement, worstOf } from '../finding.ts';
import { remembered } from '../remembered.ts';
import { TextWork } from '../text-work.ts';
import { identityInLabel, judgeIdentity, judgeIdentityByFront } from './identity.ts';
import { type Evidence, judgePassage } from './judge-passage.ts';
import { type Shown, shownTo } from './shown.ts';

/** The registries hold few books, theses, programs and web pages, so their silence proves nothing about those. */
const ALWAYS_REGISTERED = /^(article|inproceedings|conference)$/i;

export class PaperJudge {
  constructor(private readonly context: CheckContext) {}

  private readonly stored = remembered((id) => storedPaper(this.context.workspace.db, id));

  /** A person's own PDF is evidence enough that its paper exists, so only a claimed title is worth a request. */
  private async lookUp(id: string, needsRegistry: boolean): Promise<Lookup> {
    const stored = this.stored(id);
    const hasFile = stored && stored.text.kind !== 'abstract';
    if (hasFile && !stored.record.registry && !needsRegistry) return { outcome: 'found', record: stored.record };
    const lookup = await this.askRegistries(id);
    return hasFile && lookup.outcome === 'unreachable' ? { outcome: 'found', record: stored.record } : lookup;
  }

  private readonly askRegistries = remembered((id) => lookUpRecord(this.context, id));

  private readonly opened = remembered(async (id): Promise<StoredPaper | Failure> => {
    const stored = this.stored(id);
    if (stored && stored.text.kind !== 'abstract') return stored;
    return openPaper(this.context, id).catch((error: unknown) =>
      error instanceof Failure ? error : Promise.reject(error),
    );
  });

  private readonly pagesOf = remembered((textId) => pagesOf(this.context.workspace.db, textId).map(({ text }) => text));

  private titledInLibrary(title: string): PaperRecord | undefined {
    return papersTitled(this.context.workspace.db, [titleKey(title)])[0]?.record;
  }

  private readonly locate: Evidence['locate'] = (pages, query) =>
    this.context.workspace.use(TextWork).locate(pages, query);

  judgeLink(citation: Citation): Promise<Judgement> {
    return this.judgeId(readPaperId(citation.target) ?? { reason: 'it has no known form' }, citation);
  }

  /** `citation` is a `\cite` of the entry, or the entry itself. */
  async judgeEntry(entry: BibEntry, citation: Citation): Promise<Judgement> {
    const [first, ...others] = entry.ids.toSorted((a, b) => Number(this.isStored(b)) - Number(this.isStored(a)));
    if (!first) return this.judgeByTitle(entry, citation);
    const aliases = (first.id && this.stored(first.id)?.record.ids) || [];
    const [main, ...rest] = await Promise.all([
      this.judgeId(first, citation, entry),
      ...others
        .filter(({ id }) => !id || !aliases.includes(withoutVersion(id)))
        .map((other) => this.judgeOtherId(other, entry)),
    ]);
    return worstOf([main, ...rest.flatMap((judgement) => judgement ?? [])]);
  }

  private isStored = ({ id }: IdReading): boolean => id !== undefined && this.stored(id) !== undefined;

  /** An entry's second id need only name the same paper. */
  private async judgeOtherId({ id, reason }: IdReading, entry: BibEntry): Promise<Judgement | undefined> {
    if (id === undefined) return impossible(reason);
    const lookup = await this.lookUp(id, true);
    return lookup.record ? (judgeIdentity(entry, lookup.record) ?? judgeStanding(lookup.record)) : notFound(lookup);
  }

  private async judgeByTitle(entry: BibEntry, citation: Citation): Promise<Judgement> {
    const addId = 'Add its DOI or arXiv id.';
    if (titleKey(entry.title) === '')
      return { verdict: 'unverifiable', detail: `The entry has no id and no title. ${addId}` };
    const known = this.titledInLibrary(entry.title);
    const isTheOne =
      known && (known.registry || this.stored(known.id)?.text.kind !== 'abstract') && !judgeIdentity(entry, known);
    const lookup = isTheOne
      ? await this.lookUp(known.id, false)
      : await lookUpTitle(this.context, entry.title, entry.authors);
    const mayBeUnregistered = !ALWAYS_REGISTERED.test(entry.type);
    if (lookup.record) {
      // Books and theses share short titles with papers by other people.
      if (mayBeUnregistered && judgeIdentity(entry, lookup.record))
        return { verdict: 'unverifiable', detail: `Only a work by other authors has this title. ${addId}` };
      return this.judgeRecord(lookup.record.id, lookup.record, citation, entry);
    }
    if (lookup.outcome === 'unreachable' && known?.registry) return this.judgeRecord(known.id, known, citation, entry);
    const verdict = lookup.outcome === 'not-found' && !mayBeUnregistered ? 'not-found' : 'unverifiable';
    return { verdict, detail: `${lookup.reason} Check the title, or add its DOI or arXiv id.` };
  }

  private shownOf(ids: string[]): Shown | undefined {
    const { workspace, sessionId } = this.context;
    return sessionId ? shownTo(workspace.db, sessionId, ids) : undefined;
  }

  private async judgeId({ id, reason }: IdReading, citation: Citation, entry?: BibEntry): Promise<Judgement> {
    if (id === undefined) return impossible(reason);
    const lookup = await this.lookUp(id, entry !== undefined && kindOf(id) !== 'local');
    if (lookup.record) return this.judgeRecord(id, lookup.record, citation, entry);
    const isUnseen = lookup.outcome === 'unreachable' && this.shownOf([withoutVersion(id)])?.isAnything === false;
    return isUnseen ? neverShown(id) : notFound(lookup);
  }

  private doubtAbout(id: string, record: PaperRecord, citation: Citation, entry?: BibEntry): Judgement | undefined {
    const labelled = findMentions(citation.label).find((other) => other.id && kindOf(other.id) === kindOf(id))?.id;
    if (labelled && ![withoutVersion(id), ...record.ids].includes(withoutVersion(labelled)))
      return {
        verdict: 'mismatch',
        detail: `The link's text says ${labelled}, but it leads to ${id}. Correct one of them.`,
      };
    const identity = entry ?? identityInLabel(citation, record, (title) => this.titledInLibrary(title) !== undefined);
    // The heading of a section looks like a title too.
    const stored = !entry && identity.title && citation.pages && this.stored(id);
    const page = stored ? this.pagesOf(stored.text.id)[(citation.pages?.first ?? 0) - 1] : undefined;
    if (page && titleKey(page).includes(titleKey(identity.title ?? ''))) return undefined;
    const file = record.registry ? undefined : this.stored(id)?.text;
    if (file?.kind !== 'pdf' || (!identity.title && identity.authors.length === 0))
      return judgeIdentity(identity, record);
    return judgeIdentityByFront(identity, this.pagesOf(file.id).slice(0, 2).join('\n'));
  }

  private async judgeRecord(id: string, record: PaperRecord, citation: Citation, entry?: BibEntry): Promise<Judgement> {
    const source = { kind: 'paper' as const, id: record.id, pages: [] };
    const doubt = this.doubtAbout(id, record, citation, entry);
    const shown = this.shownOf([withoutVersion(id), ...record.ids]);
    const fault =
      (doubt?.verdict === 'mismatch' ? doubt : undefined) ??
      judgeStanding(record) ??
      (shown?.isAnything === false && neverShown(id));
    if (fault) return { source, ...fault };
    const quotations = citation.quotations.filter(
      (words) => words.length > 2 * record.title.length || !titlesMatch(words, record.title),
    );
    const passage =
      quotations.length > 0 || citation.pages
        ? await this.judgeText(id, { ...citation, quotations }, shown, entry?.pages || record.pages)
        : { verdict: 'ok' as const, detail: `It is "${record.title}".` };
    return { source, ...worstOf(doubt ? [passage, doubt] : [passage]) };
  }

  /** An id without a version may mean any stored one. Those that the session read go first. */
  private async judgeText(id: string, citation: Citation, shown?: Shown, journalPages?: string): Promise<Judgement> {
    const paper = await this.opened(id);
    if (paper instanceof Failure)
      return { verdict: 'unverifiable', detail: `Its text could not be had. ${paper.message}` };
    const isRead = (text: StoredPaper['text']): number => Number((shown?.pagesOf(text).length ?? 0) > 0);
    const hasMore = paper.text.kind !== 'abstract';
    const texts = paper.texts
      .filter(({ kind }) => !hasMore || kind !== 'abstract')
      .sort((a, b) => isRead(b) - isRead(a));
    const judgements: Judgement[] = [];
    for (const text of texts) {
      const evidence = {
        record: paper.record,
        text,
        pages: this.pagesOf(text.id),
        journalPages,
        shown,
        locate: this.locate,
      };
      const judgement = await judgePassage(citation, evidence);
      if (judgement.verdict === 'ok') return judgement;
      judgements.push(judgement);
    }
    return judgements[0] as Judgement;
  }
}

const impossible = (reason: string): Judgement => ({
  verdict: 'invalid-id',
  detail: `This cannot be a paper's id: ${reason}. Find the paper with \`orx discover\`.`,
});

const notFound = ({ outcome, reason }: Exclude<Lookup, { outcome: 'found' }>): Judgement =>
  outcome === 'not-found'
    ? { verdict: 'not-found', detail: `${reason} Find the paper with \`orx discover\`, or remove the citation.` }
    : { verdict: 'unverifiable', detail: `${reason} Check again later.` };

const neverShown = (id: string): Judgement => ({
  verdict: 'unread',
  detail: `This session was never shown the paper. Read it first: \`orx paper ${id}\`.`,
});

const judgeStanding = ({ status, title }: PaperRecord): Judgement | undefined =>
  status ? { verdict: 'retracted', detail: `"${title}" has been ${status}. Do not rest a claim on it.` } : undefined;
