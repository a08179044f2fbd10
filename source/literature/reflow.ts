/** Turns a PDF's lines into paragraphs, for reading at any width. */
const UNSPACED_END = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}，、。]$/u;
const SENTENCE_END = /[.!?:。！？]["”)\]]?\d?$/;
const HEADING = /^(\d(\.\d+)*\.? \p{Lu}[^.]{2,40}|Abstract|References)$/u;

/** The words and compounds that a text writes within a line. */
export const vocabularyOf = (text: string): Set<string> =>
  new Set(text.toLowerCase().match(/(?<![a-z-]|-\n)[a-z]+(-[a-z]+)?(?![a-z]|-\n)/g));

/** Only the rest of the text can tell `pre-train` from `represen-tation`. */
function isRealHyphen(start: string, end: string, vocabulary: Set<string>): boolean {
  if (vocabulary.has(`${start}-${end}`)) return true;
  return !vocabulary.has(start + end) && [start, end].every((half) => half.length > 3 && vocabulary.has(half));
}

function joined(before: string, line: string, vocabulary: Set<string>): string {
  const tail = before.slice(-40);
  const broken = /(\p{L}+)-$/u.exec(tail)?.[1];
  if (!broken) return before + (UNSPACED_END.test(tail) ? '' : ' ') + line;
  const rest = /^\p{Ll}+/u.exec(line)?.[0];
  return (rest && !isRealHyphen(broken.toLowerCase(), rest, vocabulary) ? before.slice(0, -1) : before) + line;
}

/** A line well short of the usual length ends its paragraph, which also keeps headings and the rows of tables apart. */
export function reflow(page: string, vocabulary: Set<string>): string[] {
  const lines = page.split('\n').filter((line) => line.trim() !== '');
  const lengths = lines.map(({ length }) => length).sort((first, second) => first - second);
  const usual = lengths[Math.floor(lengths.length * 0.75)] ?? 0;
  const paragraphs: string[] = [];
  let isOpen = false;
  for (const [index, line] of lines.entries()) {
    paragraphs.push(
      isOpen && !HEADING.test(line) && !line.startsWith('• ') ? joined(paragraphs.pop() ?? '', line, vocabulary) : line,
    );
    const goesOn = /\p{L}-$/u.test(line) || (line.length > 25 && /^\p{Ll}{2}/u.test(lines[index + 1] ?? ''));
    const isNumbers = line.replace(/[^\d]/g, '').length > line.length / 3;
    isOpen =
      goesOn || (!isNumbers && line.length > 25 && line.length >= usual * (SENTENCE_END.test(line) ? 0.9 : 0.72));
  }
  return paragraphs;
}
