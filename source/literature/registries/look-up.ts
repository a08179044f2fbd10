/** What the registries say about an id or a title. "Not found" is said only when every one that could hold it has answered. */
import { type Author, type PaperRecord, papers, papersTitled, registryAnswers } from '../../../store/papers.ts';
import { Failure } from '../../platform/failure.ts';
import { isPreprintDoi, kindOf, versionOf, withoutVersion } from '../ids.ts';
import { savePaper, storedPaper } from '../library/shelf.ts';
import { isUnreachable, type Unreachable } from '../services/request.ts';
import type { Asker } from '../services/service.ts';
import { sameAuthor, titleKey, titlesMatch } from '../titles.ts';
import { arxivRecord, searchArxiv } from './arxiv.ts';
import { biorxivRecord } from './biorxiv.ts';
import { crossrefRecord, crossrefTitled } from './crossref.ts';
import { europePmcEntry } from './europe-pmc.ts';
import { listWorks, openAlexRecord } from './openalex.ts';
import { pubmedRecord } from './pubmed.ts';
import { mergeRecords } from './record.ts';

export type Lookup =
  | { outcome: 'found'; record: PaperRecord }
  | { outcome: 'not-found' | 'unreachable'; record?: undefined; reason: string };

type Answer = PaperRecord | undefined | Unreachable;

const HOUR_MS = 3_600_000;
const WEEK_MS = 7 * 24 * HOUR_MS;
const HOLDERS = {
  arxiv: 'arXiv has no such paper',
  doi: 'neither Crossref nor OpenAlex has that DOI',
  pmid: 'PubMed has no such record',
  pmcid: 'Europe PMC has no such article',
  openalex: 'OpenAlex has no such work',
  local: 'no file in the library has that id',
};

const settle = (answer: Promise<PaperRecord | undefined>): Promise<Answer> =>
  answer.catch((error) => (isUnreachable(error) ? error : Promise.reject(error)));

/** OpenAlex stands in for a registry that is down, but only its "yes" counts. */
async function orOpenAlex(asker: Asker, id: string, asked: Promise<PaperRecord | undefined>): Promise<Answer[]> {
  const answer = await settle(asked);
  if (!isUnreachable(answer) || versionOf(id)) return [answer];
  return [answer, await settle(openAlexRecord(asker, id))];
}

async function askRegistries(asker: Asker, id: string): Promise<Answer[]> {
  switch (kindOf(id)) {
    case 'arxiv':
      return orOpenAlex(asker, id, arxivRecord(asker, id));
    case 'pmid':
      return orOpenAlex(asker, id, pubmedRecord(asker, id));
    case 'pmcid':
      return [await settle(europePmcEntry(asker, id).then((entry) => entry?.record))];
    case 'openalex':
      return [await settle(openAlexRecord(asker, id))];
    case 'local':
      return [];
    case 'doi': {
      const registries = [...(isPreprintDoi(id) ? [biorxivRecord] : []), crossrefRecord, openAlexRecord];
      return Promise.all(registries.map((registry) => settle(registry(asker, id))));
    }
  }
}

/** Answers are kept for a day, or briefly when a registry was down. A kept one serves while they are all down. */
async function remembered(
  asker: Asker,
  key: string,
  notFound: string,
  askAll: () => Promise<Answer[]>,
): Promise<Lookup> {
  const { db } = asker.workspace;
  const kept = registryAnswers.get(db, key);
  if (kept && kept.freshUntil > Date.now()) return { outcome: 'found', record: kept.record };
  const answers = await askAll();
  const failures = answers.filter(isUnreachable);
  const records = answers.filter((answer): answer is PaperRecord => answer !== undefined && !isUnreachable(answer));
  if (records.length === 0) {
    if (failures.length === 0) return { outcome: 'not-found', reason: notFound };
    if (kept) return { outcome: 'found', record: kept.record };
    return { outcome: 'unreachable', reason: failures.map(({ message }) => message).join(' ') };
  }
  const record = records.reduce(mergeRecords);
  if (failures.length > 0) record.status ??= kept?.record.status ?? null;
  registryAnswers.put(db, { id: key, record, freshUntil: Date.now() + (failures.length > 0 ? 0.1 : 24) * HOUR_MS });
  return { outcome: 'found', record };
}

/** Asks the registries even about a paper in the library, and brings its record there up to date. */
export async function refreshRecord(asker: Asker, id: string): Promise<Lookup> {
  const { db } = asker.workspace;
  const stored = storedPaper(db, id);
  if (stored && kindOf(id) === 'local') return { outcome: 'found', record: stored.record };
  const notFound = `${id} was not found: ${versionOf(id) ? 'arXiv has no such paper or version' : HOLDERS[kindOf(id)]}.`;
  const lookup = await remembered(asker, id, notFound, () => askRegistries(asker, id));
  if (lookup.record && stored && (!versionOf(id) || !stored.record.registry)) savePaper(db, lookup.record);
  return lookup.outcome === 'unreachable' && stored?.record.registry
    ? { outcome: 'found', record: stored.record }
    : lookup;
}

const REGISTRIES = {
  arxiv: { holds: (id: string) => kindOf(id) === 'arxiv', ask: arxivRecord },
  openalex: { holds: (id: string) => kindOf(id) !== 'local' && !versionOf(id), ask: openAlexRecord },
  crossref: { holds: (id: string) => kindOf(id) === 'doi', ask: crossrefRecord },
  biorxiv: { holds: isPreprintDoi, ask: biorxivRecord },
  pubmed: { holds: (id: string) => kindOf(id) === 'pmid', ask: pubmedRecord },
};

export type RegistryName = keyof typeof REGISTRIES;

export function lookUpIn(asker: Asker, name: RegistryName, id: string): Promise<Lookup> {
  const { holds, ask } = REGISTRIES[name];
  if (!holds(id)) throw new Failure('usage', `${name} does not hold ids such as ${id}. Leave --source out.`);
  const notFound = `${id} was not found in ${name}. Without --source, the other registries are asked too.`;
  return remembered(asker, `${name} ${id}`, notFound, async () => [await settle(ask(asker, id))]);
}

/**
 * A paper in the library is answered for offline. Once its record is a week old the registries are asked again, since it
 * may have been retracted. Call it for many ids at once: arXiv's are sent together.
 */
export async function lookUpRecord(asker: Asker, id: string): Promise<Lookup> {
  const { db } = asker.workspace;
  const record = storedPaper(db, id)?.record;
  if (!record?.registry) return refreshRecord(asker, id);
  const askedAt = registryAnswers.get(db, record.id)?.freshUntil ?? papers.require(db, record.id).addedAt;
  if (Date.now() - askedAt < WEEK_MS) return { outcome: 'found', record };
  await refreshRecord(asker, record.id);
  return { outcome: 'found', record: papers.require(db, record.id).record };
}

/** Only a paper with this very title is found, never the nearest one. Among several, one by these authors wins. */
export async function lookUpTitle(asker: Asker, title: string, authors: Author[] = []): Promise<Lookup> {
  const words = (title.match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, 40).join(' ').toLowerCase();
  const key = `title:${titleKey(title)} ${authors.map(({ family }) => titleKey(family)).slice(0, 3)}`;
  const searches = [
    () => crossrefTitled(asker, words),
    () => listWorks(asker, { filter: `title.search:${words}`, per_page: 10 }),
    () => searchArxiv(asker, `ti:"${words}"`, 10),
  ];
  const isByThem = (record: PaperRecord): boolean =>
    authors.length === 0 || record.authors.some((author) => authors.some((other) => sameAuthor(author, other)));
  const stored = papersTitled(asker.workspace.db, [titleKey(title)]).find(
    ({ record }) => record.registry && record.title && isByThem(record),
  );
  if (stored) return lookUpRecord(asker, stored.id);
  return remembered(asker, key, 'Crossref, OpenAlex and arXiv have no paper with that title.', async () => {
    const failures: Unreachable[] = [];
    let namesake: PaperRecord | undefined;
    for (const search of words ? searches : []) {
      const answer = await settle(
        search().then((records) => {
          const titled = records.filter((record) => titlesMatch(title, record.title));
          namesake ??= titled[0];
          return titled.find(isByThem);
        }),
      );
      if (isUnreachable(answer)) failures.push(answer);
      else if (answer) return [answer];
    }
    return failures.length > 0 ? failures : [namesake];
  });
}

export function requireRecord(lookup: Lookup, id: string): PaperRecord {
  if (lookup.record) return lookup.record;
  if (lookup.outcome === 'not-found') throw new Failure('failed', lookup.reason);
  throw new Failure('unreachable', `Could not tell whether ${withoutVersion(id)} exists. ${lookup.reason}`);
}
