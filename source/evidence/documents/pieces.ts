/** Cuts Markdown into pieces that can be parsed alone. The parser's time grows faster than a text, and its memory is 400 times the text. */

/** `linesBefore` is what to add to a line of the piece, to get that line of the whole. */
export type Piece = { text: string; linesBefore: number };

/** A piece ends at the next block after this length, and in the middle of one after the longest. */
const USUAL_LENGTH = 8000;
const LONGEST = 32_000;
const PART_OF_LINE = new RegExp(`.{1,${LONGEST}}(?:$|[ ,])|.{${LONGEST}}`, 'gs');
const FENCE = /^\s*(?:[-*+] |\d+[.)] )?(`{3,}(?!.*`)|~{3,})/;
const ITEM = /^(?:[-*+]|\d+[.)]) /;
const TABLE_RULE = /^(?=.*\|)[\s|:-]*-[\s|:-]*$/;
const DEFINITION = /^ {0,3}\[([^\]]+)\]:/;

const labelKey = (label: string): string => label.trim().replace(/\s+/g, ' ').toLowerCase();

/** The fence or comment that is open after a line. */
function openAfter(line: string, open: string): string {
  if (open === '<!--' || (open === '' && line.startsWith('<!--'))) return line.includes('-->') ? '' : '<!--';
  const fence = FENCE.exec(line)?.[1] ?? '';
  if (open === '') return fence;
  return fence.startsWith(open) && line.trim() === fence ? '' : open;
}

export function piecesOf(source: string): Piece[] {
  const lines = source.split('\n');
  const pieces: Piece[] = [];
  const definitions = new Map<string, string>();
  let piece: Piece = { text: '', linesBefore: 0 };
  let [open, tableHead] = ['', ''];
  for (const [index, line] of lines.entries()) {
    const startsBlock = !open && /^\S/.test(line) && (lines[index - 1]?.trim() === '' || ITEM.test(line) || tableHead);
    for (const [part, text] of (line.length > LONGEST ? (line.match(PART_OF_LINE) ?? []) : [line]).entries()) {
      if (piece.text.length >= (startsBlock && part === 0 ? USUAL_LENGTH : LONGEST) || part > 0) {
        pieces.push(piece);
        const lead = open ? `${open}\n` : tableHead;
        piece = { text: lead, linesBefore: index - (lead.split('\n').length - 1) };
      }
      piece.text += `${text}\n`;
    }
    const label = open ? undefined : DEFINITION.exec(line)?.[1];
    if (label && !definitions.has(labelKey(label)))
      definitions.set(
        labelKey(label),
        label.startsWith('^') ? `[${label}]:` : line.endsWith(':') ? `${line} ${lines[index + 1]}` : line,
      );
    open = openAfter(line, open);
    // Only the rule is repeated as it was, since the heading may cite something.
    if (line.trim() === '') tableHead = '';
    else if (!open && line.length < USUAL_LENGTH && TABLE_RULE.test(line))
      tableHead = `${line.replace(/[:-]/g, 'x')}\n${line}\n`;
  }
  if (pieces.length === 0) return [piece];
  return [...pieces, piece].map(({ text, linesBefore }) => {
    const labels = new Set([...text.matchAll(/\[([^[\]]{1,200})\]/g)].map(([, label = '']) => labelKey(label)));
    const needed = [...labels]
      .flatMap((label) => definitions.get(label) ?? [])
      .map((line) => `${line}\n\n`)
      .join('');
    return { text: needed + text, linesBefore: linesBefore - (needed.split('\n').length - 1) };
  });
}
