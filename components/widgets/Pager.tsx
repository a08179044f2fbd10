import chalk from 'chalk';
import { Box, Text } from 'ink';
import { type ReactElement, useEffect, useMemo, useState } from 'react';
import wrapAnsi from 'wrap-ansi';
import { countOf } from '../../source/text/phrases.ts';
import { printable } from '../../source/text/printable.ts';
import { NARROW_TEXT } from '../../source/text/width.ts';
import { useHost } from '../hooks/host.ts';
import { useClick, useKeys } from '../hooks/use-keys.ts';
import { useSelection } from '../hooks/use-selection.ts';
import { TextField } from './TextField.tsx';

type Props = {
  /** Untrusted text: it is cleaned, and wrapped to the width. */
  lines: readonly string[];
  width: number;
  height: number;
  startAtEnd?: boolean;
  /** Breaks lines between words rather than at the edge. */
  isProse?: boolean;
  /** Each new object moves the cursor to that line, at the top of the pane. */
  jump?: { line: number };
  onCursor?(at: { first: number; last: number; isSelecting: boolean }): void;
  styleOf?(line: string): ((text: string) => string) | undefined;
};

type Row = { line: number; text: string };

/** A regular expression wraps narrow text far faster than wrap-ansi does. */
function wrap(text: string, width: number, isProse: boolean): string[] {
  if (!NARROW_TEXT.test(text)) return wrapAnsi(text, width, { hard: true, trim: false, wordWrap: isProse }).split('\n');
  if (text.length <= width) return [text];
  return text.match(new RegExp(`${isProse ? `.{1,${width}}$|.{0,${width - 1}} |` : ''}.{1,${width}}`, 'g')) ?? [];
}

/** In prose, the rest of a table's row hangs under its second column, so that the first stays readable. */
function wrapLines(lines: readonly string[], width: number, isProse: boolean): Row[] {
  return lines.flatMap((raw, line) => {
    const clean = printable(raw).replaceAll('\t', '    ');
    const column = (isProse && /^ *[!-~]+(?: [!-~]+)* {2,}/.exec(clean)?.[0]) || '';
    const head = column.length < width / 2 ? column : '';
    return wrap(clean.slice(head.length), width - head.length, isProse).map((text, row) => ({
      line,
      text: (row === 0 ? head : ' '.repeat(head.length)) + text,
    }));
  });
}

/** Text to scroll, search and copy. Copying takes whole lines as they were written, so a wrapped link stays whole. */
export function Pager({
  lines,
  width,
  height,
  startAtEnd = false,
  isProse = false,
  jump,
  onCursor,
  styleOf,
}: Props): ReactElement {
  const host = useHost();
  const rows = useMemo(() => wrapLines(lines, Math.max(1, width - 1), isProse), [lines, width, isProse]);
  const [search, setSearch] = useState({ text: '', isTyping: false });
  const [anchor, setAnchor] = useState<number>();
  const bodyHeight = Math.max(1, height - (search.isTyping ? 1 : 0));
  const { index, top, select } = useSelection(rows.length, bodyHeight, startAtEnd ? Number.POSITIVE_INFINITY : 0);
  const current = rows[index]?.line ?? 0;
  const [first, last] = [Math.min(anchor ?? current, current), Math.max(anchor ?? current, current)];
  const needle = search.text.toLowerCase();

  const [jumped, setJumped] = useState<Props['jump']>();
  if (jump && jump !== jumped) {
    setJumped(jump);
    setAnchor(undefined);
    select(
      rows.findIndex((row) => row.line >= Math.min(jump.line, lines.length - 1)),
      0,
    );
  }
  const isSelecting = anchor !== undefined;
  // A new callback is not a move.
  useEffect(() => void onCursor?.({ first, last, isSelecting }), [first, last, isSelecting]);

  const find = (step: number, from: number): void => {
    for (let count = 0; count < lines.length; count++) {
      const line = (from + step * count + 2 * lines.length) % lines.length;
      if (!lines[line]?.toLowerCase().includes(needle)) continue;
      const holding = rows.findIndex((row) => row.line === line && row.text.toLowerCase().includes(needle));
      const found = holding >= 0 ? holding : rows.findIndex((row) => row.line === line);
      return select(found, Math.floor(height / 3));
    }
    host.toast(`Not found: ${search.text}`);
  };
  const direction = startAtEnd ? -1 : 1;
  const copy = (): void => {
    host.copy(printable(lines.slice(first, last + 1).join('\n')));
    host.toast(`Copied ${countOf(last - first + 1, 'line')}.`);
    setAnchor(undefined);
  };
  useKeys([
    { keys: ['/'], label: 'search', run: () => setSearch({ text: '', isTyping: true }) },
    needle !== '' && {
      keys: ['n', 'N'],
      shownAs: 'n/N',
      label: 'next',
      run: (key) => (key === 'n' ? find(direction, current + direction) : find(-direction, current - direction)),
    },
    {
      keys: ['v'],
      label: anchor === undefined ? 'select' : 'unselect',
      run: () => setAnchor(anchor === undefined ? current : undefined),
    },
    { keys: ['y'], label: 'copy', run: copy },
  ]);
  useClick(({ y }) => select(top + y));

  const draw = ({ line, text }: Row): string => {
    const at = needle === '' ? -1 : text.toLowerCase().indexOf(needle);
    const marked =
      at < 0
        ? text
        : text.slice(0, at) + chalk.underline.bold(text.slice(at, at + needle.length)) + text.slice(at + needle.length);
    const isChosen = line >= first && line <= last;
    return (
      (isChosen ? chalk.cyan('▌') : ' ') +
      (isChosen && anchor !== undefined ? chalk.inverse(marked) : (styleOf?.(lines[line] ?? '')?.(marked) ?? marked))
    );
  };
  const submit = (): void => {
    setSearch({ ...search, isTyping: false });
    if (needle !== '') find(direction, current);
  };
  return (
    <Box flexDirection="column">
      <Box height={bodyHeight}>
        <Text>
          {rows
            .slice(top, top + bodyHeight)
            .map(draw)
            .join('\n')}
        </Text>
      </Box>
      {search.isTyping && (
        <Box>
          <Text>/</Text>
          <TextField
            value={search.text}
            action="find"
            onChange={(text) => setSearch({ text, isTyping: true })}
            onSubmit={submit}
            onCancel={() => setSearch({ text: '', isTyping: false })}
          />
        </Box>
      )}
    </Box>
  );
}
