/** Finds the ids and links in prose that name a paper. */
import { ARXIV_ARCHIVES, type IdReading, readPaperId, trimTrailing } from './ids.ts';

export type Mention = IdReading & {
  /** As written. */
  text: string;
  index: number;
  /** A number such as 1706.03762 with nothing to say that it is an arXiv id. It may be a measurement. */
  unlabelled: boolean;
};

/** The rest of a link or DOI. An old DOI may hold `<` and `]`, so only `](` and a tag end it. */
const RUN = String.raw`(?:(?!\]\(|</|<br)[^\s"“”\x60|\u3000-\u9fff\uff00-\uffef]){1,2000}`;
const CANDIDATE = new RegExp(
  [
    `https?://${RUN}`,
    String.raw`\b(?:[a-z]{1,12}\.){0,3}(?:arxiv\.org|alphaxiv\.org|doi\.org|nlm\.nih\.gov|openalex\.org)/${RUN}`,
    String.raw`\barxiv(?:\s?[:：]\s?(?=\d|[a-z.-]{2,20}/|x{4})| (?=\d{4}\.\w))[\w./-]+(?:[#?]page=\d+)?`,
    String.raw`\bdoi\s?[:：]\s?10\.${RUN}`,
    String.raw`(?<![\w./-])10\.\d{4,9}/(?![\d.]{1,3}(?![\w.(/-])|\d{1,3}\.\d+(?![\w(/-]|\.\w))${RUN}`,
    String.raw`\b(?:pmid\s?[:：]?\s?|(?:pmcid\s?[:：]?\s?)?PMC|openalex:W)\d\w*(?:#page=\d+)?`,
    String.raw`\blocal:[\da-f]{6,}\b(?:[#?]page=\d+)?`,
    String.raw`(?<![\w./-])(?:${ARXIV_ARCHIVES})(?:\.[a-z]{2})?/\d{7}(?:v\d+)?\b`,
    String.raw`(?<![\w.,/=$±+−-])(?<unlabelled>\d{4}\.\d{4,5})(?<version>v\d+)?(?![\w%]|\.\d)`,
  ].join('|'),
  'gi',
);

export function findMentions(prose: string): Mention[] {
  return [...prose.matchAll(CANDIDATE)].flatMap(({ 0: found, index, groups }) => {
    const text = trimTrailing(found);
    const reading = readPaperId(text);
    const unlabelled = groups?.unlabelled !== undefined && groups.version === undefined;
    if (!reading || (unlabelled && !reading.id)) return [];
    return [{ ...reading, text, index, unlabelled }];
  });
}
