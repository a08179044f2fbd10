/** Whether two titles, or two authors' names, are the same but for how they were typed. */
import { distance } from 'fastest-levenshtein';
import type { Author } from '../../store/papers.ts';
import { plainLetters } from '../text/plain-letters.ts';

function wordsOf(text: string): string[] {
  const bare = text
    .replace(/^\s*(retracted( article)?|withdrawn)\s*:/i, '')
    .replace(/<\/?[a-z][\w:]*>|\\(?:text|math)[a-z]{2}|\\emph|[{}´¨]/gi, '');
  return (
    plainLetters(bare)
      .replaceAll('&', ' and ')
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** Letters and digits only: equal keys are the same title. */
export const titleKey = (title: string): string => wordsOf(title).join('');

/** One long word may be spelt another way. A word more or less, or another number, makes another title. */
function sameWords(first: string, second: string): boolean {
  const [these, those] = [wordsOf(first), wordsOf(second)];
  if (these.length === 0 || these.join('') === those.join('')) return these.length > 0;
  const isVariant = (word: string, other = ''): boolean =>
    word === other || (/^\D{6,}$/.test(word) && word[0] === other[0] && distance(word, other) === 1);
  return these.length === those.length && these.every((word, index) => isVariant(word, those[index]));
}

/** Either may leave out the other's subtitle, or the short name before its colon. */
export function titlesMatch(first: string, second: string): boolean {
  const isPartOf = (part: string, whole: string): boolean =>
    wordsOf(part).length >= 3 && whole.split(/[:?.]\s|\s[-–—]\s/).some((piece) => sameWords(part, piece));
  return sameWords(first, second) || isPartOf(first, second) || isPartOf(second, first);
}

/** `Ludwig van Beethoven` or `van Beethoven, Ludwig`. */
export function splitName(name: string): Author {
  const [, family, given] = /^([^,]+),\s*(.*)$/.exec(name.trim()) ?? [];
  if (family && !/^(Jr|Sr|II|III)\.?$/.test(given ?? '')) return { family, given };
  const words = name
    .replace(/,?\s(Jr|Sr|II|III)\.?$/, '')
    .trim()
    .split(/\s+/);
  if (/^(collaboration|consortium|team|group)$/i.test(words.at(-1) ?? '')) return { family: words.join(' ') };
  const particle = words.findIndex((word, index) => index > 0 && /^\p{Ll}/u.test(word));
  const start = particle > 0 ? particle : words.length - 1;
  return { family: words.slice(start).join(' '), given: words.slice(0, start).join(' ') || undefined };
}

export const fullName = ({ given, family }: Author): string => (given ? `${given} ${family}` : family);

/** By family name, wherever the other's record put it. */
export function sameAuthor(first: Author, second: Author): boolean {
  const isIn = (author: Author, other: Author): boolean =>
    wordsOf(fullName(other)).includes(wordsOf(author.family).at(-1) ?? '');
  return titleKey(first.family) === titleKey(second.family) || (isIn(first, second) && isIn(second, first));
}
