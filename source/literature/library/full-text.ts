/** The places where a paper's own text may be had. */
import type { PaperRecord } from '../../../store/papers.ts';
import { Failure } from '../../platform/failure.ts';
import { readXml } from '../formats/in-worker.ts';
import { readSections, UNREAD_ELEMENTS } from '../formats/jats.ts';
import { type Pdf, prepareToReadPdf, readPdf } from '../formats/pdf.ts';
import { bareId, kindOf, paperUrl, readPaperId, versionOf, withoutVersion } from '../ids.ts';
import { arxivApi, arxivWeb } from '../registries/arxiv.ts';
import { biorxiv } from '../registries/biorxiv.ts';
import { crossref } from '../registries/crossref.ts';
import { europePmc, europePmcEntry } from '../registries/europe-pmc.ts';
import { openAlex, openAlexRecord } from '../registries/openalex.ts';
import { pubmed } from '../registries/pubmed.ts';
import { ask, bodyOf, followLink, isUnreachable, PDF_LIMITS, unreadable } from '../services/request.ts';
import type { Asker } from '../services/service.ts';
import type { NewText } from './shelf.ts';

const MOST_LINKS = 3;
const SERVICES = [arxivApi, arxivWeb, biorxiv, crossref, europePmc, openAlex, pubmed];
const SCAN = 'is a scan: its pages are images with no text. Run OCR on it, such as with ocrmypdf, and add the result';

/** The id in the margin of an arXiv PDF's first page. */
export const stampedId = ({ pages }: Pdf): string | undefined =>
  readPaperId(/arXiv:\S+v\d+(?=\s+(\[[\w.-]+\]\s+)?\d+ \w{3} \d{4})/.exec(pages[0] ?? '')?.[0] ?? '')?.id;

export const pdfText = ({ pages, isScan }: Pdf, origin: string): NewText => ({
  kind: isScan ? 'scan' : 'pdf',
  origin,
  limitation: isScan ? `The PDF ${SCAN}.` : null,
  pages: pages.map((text) => ({ heading: null, text })),
});

async function downloaded(body: Buffer | undefined, host: string): Promise<Pdf> {
  if (!body) throw new Failure('failed', `${host} has no PDF of it.`);
  const pdf = await readPdf(body, `The file from ${host}`);
  if (pdf.isScan) throw new Failure('failed', `The PDF from ${host} ${SCAN}.`);
  return pdf;
}

export async function arxivText(asker: Asker, id: string): Promise<NewText> {
  prepareToReadPdf();
  const reply = await ask(asker, arxivWeb, `/pdf/${bareId(id)}`, {}, PDF_LIMITS);
  const pdf = await downloaded(bodyOf(arxivWeb, reply), arxivWeb.name);
  const stamp = stampedId(pdf);
  const version = versionOf(id) ?? (stamp && withoutVersion(stamp) === id ? versionOf(stamp) : null);
  return { ...pdfText(pdf, `https://arxiv.org/pdf/${bareId(id)}`), version };
}

async function linkedText(asker: Asker, link: string): Promise<NewText> {
  const linked = readPaperId(link)?.id;
  if (linked && kindOf(linked) === 'arxiv') return { ...(await arxivText(asker, linked)), version: null };
  if (!URL.canParse(link)) throw new Failure('failed', 'The link to its PDF is malformed.');
  prepareToReadPdf();
  const url = new URL(link);
  const reply = await followLink(asker, url, SERVICES);
  if (reply.status === 401 || reply.status === 403)
    throw new Failure('failed', `${url.host} does not let programs download it.`);
  return pdfText(await downloaded(bodyOf({ name: url.host }, reply), url.host), url.origin + url.pathname);
}

async function europePmcText(asker: Asker, { ids }: PaperRecord): Promise<NewText | undefined> {
  const [id] = ['pmcid', 'pmid', 'doi'].flatMap((kind) => ids.filter((one) => kindOf(one) === kind));
  const entry = id ? await europePmcEntry(asker, id) : undefined;
  if (!entry?.isOpenAccess || kindOf(entry.record.id) !== 'pmcid') return undefined;
  const body = bodyOf(europePmc, await ask(asker, europePmc, `/${bareId(entry.record.id)}/fullTextXML`));
  if (!body) return undefined;
  const article = await readXml(body.toString(), UNREAD_ELEMENTS);
  if (!article) throw unreadable(europePmc);
  const pages = readSections(article);
  return pages.length > 0 ? { kind: 'sections', origin: `Europe PMC, ${paperUrl(entry.record.id)}`, pages } : undefined;
}

/** The fullest text that can be had. Failing all else it is the abstract, with the reasons. */
export async function fetchText(asker: Asker, record: PaperRecord, id: string): Promise<NewText> {
  const problems: Failure[] = [];
  const attempt = <Result>(work: Promise<Result>): Promise<Result | undefined> =>
    work.catch((error) => {
      asker.signal?.throwIfAborted();
      if (!(error instanceof Failure)) throw error;
      return void problems.push(error);
    });
  const fromLinks = async (links: string[] = []): Promise<NewText | undefined> => {
    for (const link of [...new Set(links)].slice(0, MOST_LINKS)) {
      const text = await attempt(linkedText(asker, link));
      if (text) return { ...text, version: link === links[0] ? (record.version ?? null) : null };
    }
    return undefined;
  };
  const version = versionOf(id) ?? record.version;
  const isFromPubmed = record.registry === 'PubMed' || record.registry === 'Europe PMC';
  const doi = record.ids.find((one) => kindOf(one) === 'doi');
  const text =
    kindOf(record.id) === 'arxiv'
      ? await attempt(arxivText(asker, version ? `${record.id}v${version}` : record.id))
      : ((await fromLinks(record.pdfUrls)) ??
        (await attempt(europePmcText(asker, record))) ??
        (isFromPubmed && doi ? await fromLinks((await attempt(openAlexRecord(asker, doi)))?.pdfUrls) : undefined));
  return (
    text ?? {
      ...abstractText(record, problems.map(({ message }) => message).join(' ') || 'No open-access copy is known.'),
      version: version ?? null,
      provisional: problems.some((problem) => isUnreachable(problem) || problem.kind === 'usage'),
    }
  );
}

export const abstractText = ({ abstract, registry }: PaperRecord, limitation: string): NewText => ({
  kind: 'abstract',
  origin: registry ?? 'your bibliography',
  limitation,
  pages: [{ heading: 'Abstract', text: abstract }],
});
