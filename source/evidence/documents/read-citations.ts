/** The citations of one text, each with the quotations that it vouches for. */

import { parse as parseYaml } from 'yaml';
import { Failure } from '../../platform/failure.ts';
import { attachQuotations, withoutLinkedAuthors } from './attribution.ts';
import { attachBlockQuote, type ReadPassage } from './block-quotes.ts';
import type { Citation } from './citation.ts';
import { filesNamedBy, latexAsMarkdown, NOT_IN_LATEX } from './latex.ts';
import { parseMarkdown, passagesOf } from './markdown.ts';
import { mentionsIn } from './mentions.ts';
import { piecesOf } from './pieces.ts';

export type Format = 'markdown' | 'text' | 'latex';

/** The files are relative to the text's own folder. */
export type Reading = { citations: Citation[]; bibliographies: string[]; inputs: string[] };

const LACKING = { markdown: [], text: ['codeIndented', 'htmlFlow', 'htmlText'], latex: NOT_IN_LATEX };
const MOST_CITATIONS = 20_000;
const FRONT_MATTER = /^---\n(?=[\w-]+:)([\s\S]*?)\n(?:---|\.\.\.)(?=\n|$)/;

function bibliographiesIn(frontMatter: string): string[] {
  try {
    return [parseYaml(frontMatter, { logLevel: 'error' })?.bibliography]
      .flat()
      .filter((name) => typeof name === 'string');
  } catch {
    return [];
  }
}

/** The citation that each `[^1]` or `[1]` stands for: the first in its note, or on the line that it begins. */
function notesOf(read: ReadPassage[]): Map<string, Citation> {
  const notes = new Map<string, Citation>();
  for (const { passage, mentions } of read) {
    let name = passage.footnote && `[^${passage.footnote}]`;
    for (const { start, citation } of mentions) {
      if (citation.kind === 'note') {
        if (start === 0 || passage.text[start - 1] === '\n') name = citation.target;
      } else if (name && (notes.get(name)?.kind ?? 'author-year') === 'author-year') notes.set(name, citation);
    }
  }
  return notes;
}

/** A note is reported where it is written, unless it backs a quotation: then it is reported there, once for each. */
function withNotesResolved(read: ReadPassage[]): Citation[] {
  const notes = notesOf(read);
  const moved = new Set<Citation>();
  const citations = read.flatMap(({ mentions }) =>
    mentions.flatMap(({ citation }): Citation[] => {
      if (citation.kind !== 'note') return [citation];
      const { line, quotations, pages, pagesMayBePrinted } = citation;
      const source = notes.get(citation.target);
      if (quotations.length === 0 && !(pages && source)) return [];
      if (!source) return [citation];
      if (source.quotations.length === 0) moved.add(source);
      return [{ ...source, line, quotations, ...(pages && { pages, pagesMayBePrinted, labelledPages: undefined }) }];
    }),
  );
  return citations.filter((citation) => !moved.has(citation));
}

export function readCitations(saved: string, format: Format): Reading {
  const source = saved.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const [header = '', frontMatter = ''] = (format === 'markdown' && FRONT_MATTER.exec(source)) || [];
  const markdown =
    format === 'latex' ? latexAsMarkdown(source) : header.replace(/[^\n]/g, '') + source.slice(header.length);
  const passages = piecesOf(markdown).flatMap(({ text, linesBefore }) =>
    passagesOf(parseMarkdown(text, LACKING[format])).map((passage) => ({
      ...passage,
      line: passage.line + linesBefore,
    })),
  );
  const read = passages.map((passage): ReadPassage => {
    const mentions = withoutLinkedAuthors(passage.text, mentionsIn(passage));
    return { passage, mentions: mentions.length > 0 ? attachQuotations(passage, mentions) : [] };
  });
  for (const [index, block] of read.entries())
    if (block.passage.isBlockQuote) attachBlockQuote(block, read[index - 1], read[index + 1]);
  const citations = withNotesResolved(read);
  if (citations.length > MOST_CITATIONS)
    throw new Failure('usage', `The text has more than the limit of ${MOST_CITATIONS} citations. Check it in parts.`);
  const isLatex = format === 'latex';
  return {
    citations,
    bibliographies: isLatex
      ? filesNamedBy(source, 'bibliography|addbibresource', '.bib')
      : bibliographiesIn(frontMatter),
    inputs: isLatex ? filesNamedBy(source, 'input|include|subfile', '.tex') : [],
  };
}
