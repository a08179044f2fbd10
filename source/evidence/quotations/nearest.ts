/** Finds the passage of a paper that is most like a misquotation. */
import { type FoldedText, fold } from './folded-text.ts';
import type { Span } from './matching.ts';

const GRAM = 8;
const BUCKET = 40;
const LONGEST_PASSAGE = 400;
const FILTER_BITS = 14;

/** A cheap sieve, so that the paper is read once and few of its runs are compared. */
const sieveKey = (text: string, at: number): number =>
  Math.imul(
    text.charCodeAt(at) ^
      (text.charCodeAt(at + 2) << 7) ^
      (text.charCodeAt(at + 5) << 14) ^
      (text.charCodeAt(at + 7) << 21),
    0x9e3779b1,
  ) >>>
  (32 - FILTER_BITS);

/** Each short run that both texts have votes for the place where the quotation would then start. `leastShare` of them must agree. */
export function nearestSpan(quotation: string, { text }: FoldedText, leastShare = 0): Span | undefined {
  const wanted = fold(quotation).text.slice(0, LONGEST_PASSAGE);
  const sieve = new Uint8Array(2 ** FILTER_BITS);
  for (let offset = 0; offset + GRAM <= wanted.length; offset++) sieve[sieveKey(wanted, offset)] = 1;
  const votes = new Map<number, { start: number; count: number }>();
  let best: { start: number; count: number } | undefined;
  for (let at = 0; at + GRAM <= text.length; at++) {
    const offset = sieve[sieveKey(text, at)] ? wanted.indexOf(text.slice(at, at + GRAM)) : -1;
    if (offset < 0) continue;
    const bucket = Math.floor((at - offset) / BUCKET);
    for (const key of [bucket, bucket + 1]) {
      const vote = votes.get(key) ?? { start: Math.max(0, at - offset), count: 0 };
      votes.set(key, vote);
      vote.count++;
      if (vote.count > (best?.count ?? 0)) best = vote;
    }
  }
  if (!best || best.count < leastShare * (wanted.length - GRAM)) return undefined;
  return { start: best.start, end: Math.min(best.start + wanted.length, text.length) };
}
