/** Slow to load and to run: on the supervisor's main thread, use `readBibtex`. */
import { type Entry, parse } from '@retorquere/bibtex-parser';
import type { Author } from '../../../store/papers.ts';
import { type IdReading, readPaperId } from '../ids.ts';
import { findMentions } from '../mentions.ts';
import { plainText } from './markup.ts';
import { narrowBibtex } from './narrow-bibtex.ts';

export type BibEntry = {
  key: string;
  type: string;
  /** Where the entry starts, from 1. */
  line: number;
  title: string;
  /** Without a closing `others`. */
  authors: Author[];
  year: string | null;
  /** As printed in the journal, such as `4171–4186`. */
  pages: string;
  /** From `doi`, `eprint`, `pmid`, `url`, `journal` and the like, in that order. Impossible ones are kept, with their reason. */
  ids: IdReading[];
  /** The PDFs that a reference manager attached. */
  file: string;
};

/** `skipped` has the keys of the entries that were not asked for. */
export type Bibliography = { entries: BibEntry[]; errors: { line: number; message: string }[]; skipped: string[] };

/** Converting their TeX would take time for nothing. */
const UNUSED_FIELDS = Object.fromEntries(
  ['abstract', 'annote', 'annotation', 'keywords', 'editor', 'publisher', 'address'].map((name) => [
    name,
    'verbatim' as const,
  ]),
);
const PROSE_FIELDS = ['url', 'journal', 'journaltitle', 'volume', 'howpublished', 'note', 'booktitle'];

function idsOf(fields: Entry['fields']): IdReading[] {
  const field = (name: string): string =>
    String(fields[name] ?? '')
      .replace(/\\(?=[_%&#])|[{}]/g, '')
      .trim();
  const labelled = (label: string, value: string): IdReading[] => {
    if (value === '') return [];
    const isLabelled = /^(https?:|[a-z]+:|(dx\.)?doi\.org)/i.test(value);
    const reading = readPaperId(isLabelled ? value : `${label}:${value}`);
    return reading ? [reading] : [];
  };
  const archive = (field('archiveprefix') || field('eprinttype')).toLowerCase();
  const isArxiv = archive === 'arxiv' || (archive === '' && /^\d{4}\.|^[a-z.-]+\/\d{7}|^arxiv/i.test(field('eprint')));
  const readings = [
    ...labelled('doi', field('doi')),
    ...(isArxiv || archive === 'pubmed' ? labelled(archive || 'arxiv', field('eprint')) : []),
    ...['pmid', 'pmcid'].flatMap((name) => labelled(name, field(name))),
    ...PROSE_FIELDS.flatMap((name) => findMentions(field(name).replace(/^abs\//, 'arXiv:')))
      .filter((mention) => !mention.unlabelled)
      .map(({ id, reason }): IdReading => (id === undefined ? { reason } : { id })),
  ];
  return [...new Map(readings.map((reading) => [reading.id ?? reading.reason, reading])).values()];
}

const authorsOf = ({ author = [] }: Entry['fields']): Author[] =>
  author
    .map(({ name, prefix, lastName, firstName }) => ({
      family: plainText(name ?? [prefix, lastName].filter(Boolean).join(' ')),
      given: plainText(firstName) || undefined,
    }))
    .filter(({ family }) => family !== 'others');

export function parseBibtex(typed: string, keys?: string[]): Bibliography {
  const whole = typed
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Zs} ]/gu, ' ');
  const { text, skipped } = keys ? narrowBibtex(whole, keys) : { text: whole, skipped: [] };
  const library = parse(text, {
    english: false,
    sentenceCase: false,
    caseProtection: false,
    unsupported: 'ignore',
    fieldMode: UNUSED_FIELDS,
  });
  let [offset, line] = [0, 1];
  const lineOf = (input: string): number => {
    const start = Math.max(offset, text.indexOf(input.trim(), offset));
    line += text.slice(offset, start).split('\n').length - 1;
    offset = start + 1;
    return line;
  };
  return {
    // The parser gives no `input` for what it salvaged of a broken entry, nor for a mere undefined abbreviation.
    entries: library.entries
      .filter(({ input }) => input)
      .map(({ key, type, fields, input }) => ({
        key,
        type,
        line: lineOf(input),
        title: plainText(fields.title),
        authors: authorsOf(fields),
        year: /\d{4}/.exec(fields.year ?? fields.date ?? '')?.[0] ?? null,
        pages: String(fields.pages ?? ''),
        ids: idsOf(fields),
        file: String(fields.file ?? ''),
      })),
    errors: library.errors
      .filter(({ input }) => input)
      .map(({ error, input }) => ({
        line: text.slice(0, Math.max(0, text.indexOf(input?.trim() ?? ''))).split('\n').length,
        message: error.split('\n')[0] ?? '',
      })),
    skipped,
  };
}
