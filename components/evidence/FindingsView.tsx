import chalk from 'chalk';
import truncate from 'cli-truncate';
import { Box, Text } from 'ink';
import { type ReactElement, useMemo } from 'react';
import wrapAnsi from 'wrap-ansi';
import { type Finding, formatFinding, rankOf, summaryOf } from '../../source/evidence/finding.ts';
import { short } from '../../source/text/phrases.ts';
import { oneLine, printable } from '../../source/text/printable.ts';
import { type Host, useHost, useTitle, type ViewProps } from '../hooks/host.ts';
import { useCommand } from '../hooks/use-command.ts';
import { useClick, useKeys } from '../hooks/use-keys.ts';
import { useSelection } from '../hooks/use-selection.ts';
import { Status } from '../widgets/Status.tsx';

const LOOKS = [
  { symbol: '✗', paint: chalk.red },
  { symbol: '?', paint: chalk.yellow },
  { symbol: '✓', paint: chalk.green },
] as const;

const LINES_SHOWN = 200;
const LEAST_FOR_PLACE = 48;

function openSource(host: Host, { source, excerpt = '' }: Finding): void {
  if (source?.kind === 'paper')
    host.run([
      'paper',
      source.id,
      ...(source.pages[0] ? ['--page', `${source.pages[0]}`] : []),
      ...(source.words ? ['--find', source.words] : []),
    ]);
  else if (source?.kind === 'run')
    host.run([
      'logs',
      source.id,
      ...(source.line ? ['--numbers', '--lines', `${source.line}:${source.line + LINES_SHOWN}`] : []),
    ]);
  else if (source) host.open('text', { title: `${source.path} at ${short(source.commit)}`, text: excerpt });
}

function rowOf(finding: Finding, isSelected: boolean, width: number): string {
  const { symbol, paint } = LOOKS[rankOf(finding)];
  const place = oneLine(`${finding.file.split('/').at(-1)}:${finding.line}`);
  const target = oneLine(finding.target).replace(/^https?:\/\/(www\.)?/, '');
  const cursor = isSelected ? chalk.cyan('▌') : ' ';
  if (width >= LEAST_FOR_PLACE)
    return truncate(`${cursor}${paint(`${symbol} ${finding.verdict.padEnd(12)}`)} ${place}  ${target}`, width);
  // An address differs from the next at its end.
  const room = Math.max(1, width - finding.verdict.length - 4);
  return truncate(
    `${cursor}${paint(`${symbol} ${finding.verdict}`)} ${truncate(target, room, { position: 'start' })}`,
    width,
  );
}

function detailRows({ file, line, target, detail, excerpt = '' }: Finding, width: number): string[] {
  const wrapped = (text: string): string[] => wrapAnsi(oneLine(text), width, { hard: true }).split('\n');
  const quoted = printable(excerpt).replaceAll('\t', '  ').split('\n');
  return [
    ...wrapped(detail),
    chalk.dim(truncate(oneLine(target), width)),
    ...(width + 2 < LEAST_FOR_PLACE
      ? [chalk.dim(truncate(oneLine(`${file}:${line}`), width, { position: 'start' }))]
      : []),
    ...quoted.map((line) => truncate(line, width)),
  ];
}

/** What `orx check` found: every citation, with the reason for its verdict and a way to its source. */
export function FindingsView({ view, width, height }: ViewProps): ReactElement {
  const host = useHost();
  const isOfSession = view.flags.session !== undefined;
  const state = useCommand<Finding[]>(view.argv, isOfSession ? ['reviews'] : []);
  const findings = useMemo(() => (state.data ?? []).toSorted((a, b) => rankOf(a) - rankOf(b)), [state.data]);
  const listHeight = Math.max(1, Math.min(findings.length, height - 2 - Math.min(9, Math.floor(height / 2))));
  const { index, top, select } = useSelection(findings.length, listHeight);
  const selected = findings[index];
  const copy = (finding: Finding): void => {
    host.copy(printable(formatFinding(finding)));
    host.toast('Copied the finding.');
  };
  useTitle('Findings');
  useKeys([
    selected?.source && { keys: ['enter'], label: 'open', run: () => openSource(host, selected) },
    selected && { keys: ['y'], label: 'copy', run: () => copy(selected) },
  ]);
  useClick(({ y }) => y >= 1 && y <= listHeight && select(top + y - 1));
  if (!selected) {
    const what = isOfSession ? "This session's last reply and its reports cite nothing." : 'The text cites nothing.';
    return (
      <Status
        state={state}
        empty={`${what} Ask for links to papers and log lines, or check a file with :check FILE.`}
      />
    );
  }
  const rows = [
    ` ${chalk.bold(truncate(summaryOf(findings), width - 1))}`,
    ...findings.slice(top, top + listHeight).map((finding, row) => rowOf(finding, top + row === index, width)),
    chalk.dim('─'.repeat(width)),
    ...detailRows(selected, width - 2).map((row) => ` ${row}`),
  ];
  return (
    <Box height={height}>
      <Text>{rows.slice(0, height).join('\n')}</Text>
    </Box>
  );
}
