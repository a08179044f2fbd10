import type { PaperRecord } from '../../../store/papers.ts';
import { MONTHS } from '../../text/phrases.ts';
import { readXml } from '../formats/in-worker.ts';
import { elementsOf, find, findAll, textAt, textOf, type XmlElement } from '../formats/xml.ts';
import { bareId, idFrom } from '../ids.ts';
import { answered, ask, bodyOf, unreadable } from '../services/request.ts';
import type { Asker, Service } from '../services/service.ts';
import { dateFromParts, recordsOf } from './record.ts';

export const pubmed: Service = {
  name: 'PubMed',
  variable: 'PUBMED_API_URL',
  url: 'https://eutils.ncbi.nlm.nih.gov/entrez/eutils',
  intervalMs: 350,
  key: { variable: 'NCBI_API_KEY', intervalMs: 105 },
};

export const pubmedQuery = ({ env }: Asker) => ({ db: 'pubmed', tool: 'orx-tui', email: env.NCBI_EMAIL || undefined });

const RETRACTED_PUBLICATION = 'D016441';
const UNUSED = ['ReferenceList', 'MeshHeadingList', 'AffiliationInfo', 'GrantList', 'ChemicalList', 'History'];

function readDate(date?: XmlElement): string | null {
  const [, year, month = ''] =
    /(\d{4})\s*(\w*)/.exec(textAt(date, 'MedlineDate') || `${textAt(date, 'Year')} ${textAt(date, 'Month')}`) ?? [];
  const monthNumber = Number(month) || MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
  return dateFromParts([year, monthNumber, textAt(date, 'Day')]);
}

function readArticle(entry: XmlElement): PaperRecord[] {
  const book = find(entry, 'BookDocument');
  const citation = book ?? find(entry, 'MedlineCitation');
  const article = book ?? find(citation, 'Article');
  const issue = find(article, 'Journal/JournalIssue');
  const listed = (type: string): string =>
    textOf(findAll(entry, 'PubmedData/ArticleIdList/ArticleId').find(({ attributes }) => attributes.IdType === type));
  const isRetracted =
    findAll(article, 'PublicationTypeList/PublicationType').some(
      ({ attributes }) => attributes.UI === RETRACTED_PUBLICATION,
    ) ||
    findAll(citation, 'CommentsCorrectionsList/CommentsCorrections').some(
      ({ attributes }) => attributes.RefType === 'RetractionIn',
    );
  const ids = [idFrom('pmid', textAt(citation, 'PMID')), idFrom('doi', listed('doi')), idFrom('pmcid', listed('pmc'))];
  return recordsOf('PubMed', ids, {
    title: (
      textAt(article, 'ArticleTitle') ||
      textAt(article, 'VernacularTitle') ||
      textAt(book, 'Book/BookTitle')
    ).replace(/\.$/, ''),
    authors: findAll(article, 'AuthorList/Author').map((author) => ({
      family: textAt(author, 'LastName') || textAt(author, 'CollectiveName'),
      given: textAt(author, 'ForeName') || undefined,
    })),
    date: readDate(find(issue, 'PubDate') ?? find(book, 'ContributionDate') ?? find(book, 'Book/PubDate')),
    abstract: findAll(article, 'Abstract/AbstractText')
      .map((part) => (part.attributes.Label ? `${part.attributes.Label}: ${textOf(part)}` : textOf(part)))
      .join('\n'),
    status: isRetracted ? 'retracted' : null,
    type: book ? 'incollection' : 'article',
    venue: textAt(article, 'Journal/Title') || textAt(book, 'Book/BookTitle'),
    volume: textAt(issue, 'Volume'),
    issue: textAt(issue, 'Issue'),
    pages: textAt(article, 'Pagination/MedlinePgn'),
  });
}

/** In the order of `ids`. Unknown ones are left out. */
export async function pubmedRecords(asker: Asker, ids: string[]): Promise<PaperRecord[]> {
  const query = { ...pubmedQuery(asker), retmode: 'xml', id: ids.map(bareId).join() };
  const body = answered(pubmed, bodyOf(pubmed, await ask(asker, pubmed, '/efetch.fcgi', query)));
  const set = await readXml(body.toString(), UNUSED);
  if (set?.name !== 'PubmedArticleSet') throw unreadable(pubmed);
  const records = elementsOf(set).flatMap(readArticle);
  return ids.flatMap((id) => records.find((record) => record.id === id) ?? []);
}

export const pubmedRecord = async (asker: Asker, id: string): Promise<PaperRecord | undefined> =>
  (await pubmedRecords(asker, [id]))[0];
