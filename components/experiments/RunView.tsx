import { Box, Text } from 'ink';
import { type ReactElement, useMemo, useState } from 'react';
import type { LogExcerpt } from '../../source/commands/experiments/logs.ts';
import type { RunCurves } from '../../source/experiments/curves.ts';
import type { RunSummary } from '../../source/runs/describe.ts';
import { formatDuration, short } from '../../source/text/phrases.ts';
import { oneLine } from '../../source/text/printable.ts';
import { useHost, useTitle, type ViewProps } from '../hooks/host.ts';
import { useCommand } from '../hooks/use-command.ts';
import { useKeys } from '../hooks/use-keys.ts';
import { Pager } from '../widgets/Pager.tsx';
import { Status } from '../widgets/Status.tsx';
import { Chart } from './Chart.tsx';
import { useNodeKeys } from './use-node-keys.ts';

const LEAST_FOR_BOTH = 14;
const TALLEST_CHART = 16;

function summaryOf(run: RunSummary, log: LogExcerpt | undefined): string {
  const time =
    run.startedAt !== null && run.endedAt !== null ? ` in ${formatDuration(run.endedAt - run.startedAt)}` : '';
  const isPart = log && (log.start > 0 || log.end < log.size);
  const facts = [
    run.status + time,
    run.reason,
    isPart && 'part of the log',
    short(run.commit),
    run.backend,
    run.device,
  ];
  return oneLine(facts.filter(Boolean).join(' · '));
}

/** For `logs`, with any of its flags, or for `args.run`. The log follows the run while the cursor is on its last line. */
export function RunView({ view, width, height }: ViewProps): ReactElement {
  const host = useHost();
  const reference = String(view.args.run);
  const isExcerpt = ['grep', 'lines', 'range', 'head', 'path'].some((flag) => view.flags[flag]);
  const [name, setName] = useState<string>();
  const [hasOverlay, setOverlay] = useState(false);
  const [layout, setLayout] = useState<'both' | 'chart' | 'log'>(isExcerpt ? 'log' : 'both');
  const curves = useCommand<RunCurves & { run: RunSummary }>(
    ['exp', 'curves', reference, ...(name ? [`--name=${name}`] : []), ...(hasOverlay ? ['--overlay'] : [])],
    ['projects', 'runs', name ? 'log' : 'results'],
  );
  const log = useCommand<LogExcerpt>(
    isExcerpt ? view.argv : ['logs', reference, '--collapse'],
    isExcerpt ? [] : ['log', 'runs'],
  );
  const text = log.data?.text ?? '';
  const lines = useMemo(() => (text === '' ? [] : text.replace(/\n$/, '').split('\n')), [text]);

  const { data } = curves;
  const names = data?.names ?? [];
  const fitsBoth = height >= LEAST_FOR_BOTH;
  const sharedHeight =
    layout === 'both' && fitsBoth && data?.metric ? Math.min(TALLEST_CHART, Math.floor(height * 0.45)) : 0;
  const chartHeight = layout === 'chart' ? height - 1 : sharedHeight;
  const stepName = (key: string): void =>
    setName(names.at((names.indexOf(data?.metric ?? '') + (key === ']' ? 1 : -1)) % names.length));
  useTitle(data ? `${data.slug} · run ${data.run.id}` : `Run ${reference}`);
  useKeys([
    {
      keys: ['t'],
      label: layout === 'chart' ? 'log' : 'chart',
      run: () => setLayout(layout === 'chart' ? 'log' : layout === 'log' && fitsBoth ? 'both' : 'chart'),
    },
    chartHeight > 0 && { keys: ['o'], label: 'overlay', run: () => setOverlay(!hasOverlay) },
    chartHeight > 0 && names.length > 1 && { keys: [']', '['], shownAs: '[/]', label: 'metric', run: stepName },
    data && { keys: ['f'], label: 'find in all', run: () => host.prompt(`logs ${data.run.id} --grep `) },
  ]);
  useNodeKeys(
    data && {
      experimentId: data.run.experimentId,
      slug: data.slug,
      run: { id: data.run.id, hasEnded: data.run.endedAt !== null },
      unapprovedId: data.run.reason === 'needs-approval' ? data.run.id : undefined,
    },
  );

  if (!data) return <Status state={curves} />;
  const empty = isExcerpt ? log.notes.join('\n') : `The log is empty${data.run.endedAt === null ? ' so far' : ''}.`;
  return (
    <Box flexDirection="column">
      {layout !== 'chart' && (
        <Box flexDirection="column" height={height - 1 - chartHeight} flexShrink={0}>
          {lines.length > 0 ? (
            <Pager lines={lines} width={width} height={height - 1 - chartHeight} startAtEnd={!isExcerpt} />
          ) : (
            <Status state={log} empty={empty} />
          )}
        </Box>
      )}
      <Text inverse wrap="truncate">
        {` ${isExcerpt && log.notes[0] ? oneLine(log.notes[0]) : summaryOf(data.run, log.data)}`.padEnd(width)}
      </Text>
      {chartHeight > 0 && <Chart data={data} width={width} height={chartHeight} />}
    </Box>
  );
}
