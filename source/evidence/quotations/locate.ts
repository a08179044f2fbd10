/** Says on which pages a quotation stands, or what the paper says instead. */
import { oneLine } from '../../text/printable.ts';
import { type FoldedText, fold, sourceOf } from './folded-text.ts';
import { findQuotation, PAGE_BREAK } from './matching.ts';
import { nearestSpan } from './nearest.ts';

/** PDF pages, from 1. */
export type PageRange = { first: number; last: number };
export type Passage = { page: number; text: string };
export type Location = { places: PageRange[]; nearest?: Passage };

/** A passage of the cited page with this much of a misquotation is the one that was meant. */
const MOSTLY = 0.6;

export const overlaps = (a: PageRange, b: PageRange): boolean => a.first <= b.last && b.first <= a.last;

/** Some consecutive pages of a paper. */
class Stretch {
  private readonly folded: FoldedText;
  private readonly pageStarts: number[] = [];

  constructor(
    pages: string[],
    private readonly firstPage: number,
  ) {
    let at = 0;
    for (const page of pages) {
      this.pageStarts.push(at);
      at += page.length + PAGE_BREAK.length;
    }
    this.folded = fold(pages.join(PAGE_BREAK));
  }

  placesOf(quotation: string): PageRange[] {
    return findQuotation(quotation, this.folded).map(({ start, end }) => ({
      first: this.pageAt(start),
      last: this.pageAt(end - 1),
    }));
  }

  nearestTo(quotation: string, leastShare?: number): Passage | undefined {
    const span = nearestSpan(quotation, this.folded, leastShare);
    if (!span) return undefined;
    const before = /\S*\s*$/.exec(sourceOf(this.folded, span.start - 20, span.start))?.[0];
    const after = /^\S*\s*\S*/.exec(sourceOf(this.folded, span.end, span.end + 30))?.[0];
    const text = `${before}${sourceOf(this.folded, span.start, span.end)}${after}`;
    return {
      page: this.pageAt((span.start + span.end) >> 1),
      text: oneLine(text.replace(/(?<=\p{Ll})-\n(?=\p{Ll})/gu, '')),
    };
  }

  private pageAt(position: number): number {
    const origin = this.folded.origins[position] ?? 0;
    return this.firstPage + this.pageStarts.findLastIndex((start) => start <= origin);
  }
}

export type QuotationQuery = { text: string; pages?: PageRange };

/** Most quotations are where they say they are, so the whole paper is searched only for those that are not. */
export function locateQuotations(pages: string[], queries: QuotationQuery[]): Location[] {
  const stretches = new Map<string, Stretch>();
  const stretch = ({ first, last }: PageRange): Stretch => {
    const known = stretches.get(`${first}-${last}`) ?? new Stretch(pages.slice(first - 1, last), first);
    stretches.set(`${first}-${last}`, known);
    return known;
  };
  return queries.map(({ text, pages: cited }) => {
    const asCited = cited ? stretch(cited).placesOf(text) : [];
    if (asCited.length > 0) return { places: asCited };
    const whole = stretch({ first: 1, last: pages.length });
    const places = whole.placesOf(text);
    if (places.length > 0) return { places };
    return { places, nearest: (cited && stretch(cited).nearestTo(text, MOSTLY)) ?? whole.nearestTo(text) };
  });
}
