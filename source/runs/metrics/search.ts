/** `logs --grep`. It runs in a worker, since a pattern can take for ever. */

import { existsSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { chunksOf } from '../../platform/chunks.ts';
import { printable } from '../../text/printable.ts';

export type SearchRequest = { file: string; pattern: string; byteLimit: number; keep: 'first' | 'last' };
export type SearchResult = { matches: { line: number; text: string }[]; total: number };

const LONGEST_LINE = 2 ** 20;
const LONGEST_SHOWN = 2000;
/** A pattern that matches a block of lines if it matches one of them, and takes no longer over it. */
const PLAIN = /^[^\\^$*+?{[(]*$/;

/** Each redraw of a progress bar is searched as a line of its own, under the same number. */
export function searchLog({ file, pattern, byteLimit, keep }: SearchRequest): SearchResult {
  const expression = new RegExp(pattern);
  const mayMatch = (block: string): boolean => !PLAIN.test(pattern) || block.includes('\x1b') || expression.test(block);
  let matches: SearchResult['matches'] = [];
  let [total, size, dropped, line, rest] = [0, 0, 0, 1, ''];
  const consider = (raw: string): void => {
    const whole = raw.includes('\x1b') ? printable(raw) : raw;
    const at = whole.search(expression);
    if (at < 0) return;
    total++;
    if (keep === 'first' && size >= byteLimit) return;
    const from = whole.length > LONGEST_SHOWN ? Math.max(0, at - LONGEST_SHOWN / 2) : 0;
    const text = `${from > 0 ? '…' : ''}${whole.slice(from, from + LONGEST_SHOWN)}${whole.length > from + LONGEST_SHOWN ? '…' : ''}`;
    // A slice would keep its whole chunk in memory.
    matches.push({ line, text: Buffer.from(text).toString() });
    size += text.length + 1;
    while (keep === 'last' && size > byteLimit && dropped < matches.length - 1)
      size -= (matches[dropped++]?.text.length ?? 0) + 1;
    if (dropped > 10_000) [matches, dropped] = [matches.slice(dropped), 0];
  };
  const considerRedraws = (text: string): void => {
    if (text.includes('\r')) for (const redraw of text.split('\r').filter(Boolean)) consider(redraw);
    else consider(text);
  };
  const decoder = new StringDecoder();
  for (const chunk of existsSync(file) ? chunksOf(file) : []) {
    const block = rest + decoder.write(chunk);
    const isSearched = mayMatch(block);
    let start = 0;
    for (let end = block.indexOf('\n'); end >= 0; start = end + 1, end = block.indexOf('\n', start), line++)
      if (isSearched) considerRedraws(block.slice(start, end));
    rest = block.slice(start);
    if (rest.length <= LONGEST_LINE) continue;
    const cut = rest.lastIndexOf('\r') + 1 || rest.length;
    considerRedraws(rest.slice(0, cut));
    rest = rest.slice(cut);
  }
  if (rest !== '') considerRedraws(rest);
  return { matches: matches.slice(dropped), total };
}
