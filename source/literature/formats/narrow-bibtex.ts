/** A paper cites a few dozen entries of a reference manager's thousands, and the parser takes milliseconds for each. */

const HEAD = /^\s*@(?!string|preamble|comment)\w+\s*\{\s*([^\s,{}]+)\s*,/i;
const ANY_HEAD = /@\w+\s*[{(]/g;
const PARENT = /\bcrossref\s*=\s*[{"]\s*([^\s,{}"]+)/gi;

const countIn = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** The key of a piece that is plainly one whole entry. Anything doubtful is left to the parser. */
function soleKeyOf(piece: string): string | undefined {
  const isWhole = countIn(piece, ANY_HEAD) === 1 && countIn(piece, /\{/g) === countIn(piece, /\}/g);
  return isWhole ? HEAD.exec(piece)?.[1] : undefined;
}

/** Empties the lines of the entries that are not wanted, and gives their keys. */
export function narrowBibtex(text: string, keys: string[]): { text: string; skipped: string[] } {
  const pieces = text.split(/^(?=[ \t]*@)/m).map((piece) => ({ piece, key: soleKeyOf(piece) }));
  const wanted = new Set(keys.map((key) => key.toLowerCase()));
  const isKept = (key?: string): boolean => key === undefined || wanted.has(key.toLowerCase());
  for (const { piece, key } of pieces)
    if (isKept(key)) for (const [, parent = ''] of piece.matchAll(PARENT)) wanted.add(parent.toLowerCase());
  return {
    text: pieces.map(({ piece, key }) => (isKept(key) ? piece : '\n'.repeat(countIn(piece, /\n/g)))).join(''),
    skipped: pieces.flatMap(({ key }) => (key === undefined || isKept(key) ? [] : key)),
  };
}
