import { Text } from 'ink';
import { type ReactElement, useRef } from 'react';
import type { SessionSummary } from '../../source/sessions/describe.ts';
import { oneLine } from '../../source/text/printable.ts';
import { useHost } from '../hooks/host.ts';
import { useClick } from '../hooks/use-keys.ts';
import { scrolledTo } from '../hooks/use-selection.ts';
import { Panel } from '../widgets/Panel.tsx';
import { lookOf } from './session-look.ts';

export type SessionListProps = {
  sessions: SessionSummary[];
  selectedId?: string;
  isChoosing: boolean;
  width: number;
  height: number;
};

export function SessionList({ sessions, selectedId, isChoosing, width, height }: SessionListProps): ReactElement {
  const host = useHost();
  const rows = Math.max(0, height - 2);
  const top = useRef(0);
  top.current = scrolledTo(
    Math.max(
      0,
      sessions.findIndex(({ id }) => id === selectedId),
    ),
    top.current,
    sessions.length,
    rows,
  );
  const shown = sessions.slice(top.current, top.current + rows);
  useClick(({ y }) => shown[y - 1] && host.showSession(shown[y - 1]?.id ?? ''));
  const title =
    sessions.length > rows
      ? `Sessions ${top.current + 1}-${top.current + shown.length}/${sessions.length}`
      : 'Sessions';
  return (
    <Panel title={title} width={width} height={height} isFocused={isChoosing}>
      {shown.map((session, row) => {
        const index = top.current + row;
        const { glyph, color } = lookOf(session);
        const isSelected = session.id === selectedId;
        const branch = session.parentId ? (sessions[index + 1]?.parentId === session.parentId ? '├ ' : '└ ') : '';
        return (
          <Text key={session.id} wrap="truncate" bold={isSelected || session.unseen} inverse={isSelected && isChoosing}>
            {isSelected ? '›' : ' '}
            {index < 9 ? index + 1 : ' '} {branch}
            <Text color={color}>{glyph}</Text> {session.unseen && '* '}
            {session.marks.length > 0 && <Text color="red">⚑ </Text>}
            {oneLine(session.title)}
          </Text>
        );
      })}
    </Panel>
  );
}
