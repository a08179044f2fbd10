import { Box, Text } from 'ink';
import { type ReactElement, useState } from 'react';
import type { HarnessSummary } from '../../source/commands/harnesses/harnesses.ts';
import { messageOf } from '../../source/platform/failure.ts';
import type { SessionSummary } from '../../source/sessions/describe.ts';
import { opening, printable } from '../../source/text/printable.ts';
import { useHost, useTitle } from '../hooks/host.ts';
import { useCommand } from '../hooks/use-command.ts';
import { useKeys } from '../hooks/use-keys.ts';
import { Status } from '../widgets/Status.tsx';
import { TextField } from '../widgets/TextField.tsx';
import { startingPoints } from './starting-points.ts';

const CONFIGURED = 'as you configured it';
const ALLOWANCES = ['ask each time', '1', '5', '20', 'all'];
const HELP: Record<string, string> = {
  Agent: 'Runs in a git worktree of its own.',
  Permissions: "The agent's own permission mode.",
  Runs: 'How many experiments it may run without asking. Runs execute outside its sandbox.',
  'Start with': 'A starting point tells the agent which skill to follow.',
  Prompt: '↑ changes the choices above. You can also type to the agent once it has started.',
};

function Form({ harnesses }: { harnesses: HarnessSummary[] }): ReactElement {
  const host = useHost();
  const [chosen, setChosen] = useState<Record<string, number>>({});
  const [row, setRow] = useState<number>();
  const [text, setText] = useState('');
  const [progress, setProgress] = useState<{ isStarting?: boolean; error?: string }>({});
  const harness = harnesses[chosen.Agent ?? 0];
  const choices: Record<string, string[]> = {
    Agent: harnesses.map(({ label }) => label),
    ...(harness?.permissionModes.length ? { Permissions: [CONFIGURED, ...harness.permissionModes] } : {}),
    ...(harness?.takesMessages
      ? { Runs: ALLOWANCES, 'Start with': startingPoints.map(({ name }) => name), Prompt: [] }
      : {}),
  };
  const names = Object.keys(choices);
  // It starts at the prompt, so that the usual session is a sentence and Enter.
  const index = row ?? Math.max(0, names.indexOf('Prompt'));
  const current = names[index] ?? 'Agent';
  const choiceFor = (name: string): string | undefined => choices[name]?.[chosen[name] ?? 0];
  const point = startingPoints[chosen['Start with'] ?? 0];

  const cycle = (step: number): void => {
    const count = choices[current]?.length || 1;
    setChosen({
      ...chosen,
      ...(current === 'Agent' && { Permissions: 0 }),
      [current]: ((chosen[current] ?? 0) + step + count) % count,
    });
  };
  const start = (): void => {
    if (progress.isStarting || !harness) return;
    if (harness.takesMessages && point !== startingPoints[0] && text.trim() === '') return setRow(names.length - 1);
    const argv = ['session', 'new', '--harness', harness.name];
    if (chosen.Permissions) argv.push('--permission-mode', String(choiceFor('Permissions')));
    if (chosen.Runs) argv.push('--allow-runs', choiceFor('Runs') ?? '0');
    if (harness.takesMessages && text.trim() !== '')
      argv.push('--title', opening(text, 40), '--', point?.prompt(text) ?? text);
    setProgress({ isStarting: true });
    host.query<SessionSummary>(argv, { onNote: host.toast }).then(
      ({ id }) => {
        host.back();
        host.showSession(id);
      },
      (error: unknown) => setProgress({ error: messageOf(error) }),
    );
  };
  useKeys([
    { keys: ['enter'], label: 'start', run: start },
    { keys: ['right', 'l', 'space'], shownAs: '←/→', label: 'change', run: () => cycle(1) },
    { keys: ['left', 'h'], run: () => cycle(-1) },
    {
      keys: ['down', 'tab'],
      shownAs: '↑/↓',
      label: 'field',
      whileTyping: true,
      run: () => setRow((index + 1) % names.length),
    },
    { keys: ['up', 'shift+tab'], whileTyping: true, run: () => setRow((index + names.length - 1) % names.length) },
  ]);

  const field = (name: string): ReactElement => {
    if (name !== 'Prompt')
      return <Text wrap="truncate">{name === current ? `‹ ${choiceFor(name)} ›` : `  ${choiceFor(name)}`}</Text>;
    if (name !== current) return <Text wrap="truncate" dimColor={!text}>{`  ${text || point?.asks}`}</Text>;
    return (
      <Box paddingLeft={2}>
        <TextField
          value={text}
          placeholder={point?.asks}
          action="start"
          onChange={setText}
          onSubmit={start}
          onCancel={host.back}
        />
      </Box>
    );
  };
  return (
    <Box flexDirection="column" padding={1} gap={1}>
      <Box flexDirection="column">
        {names.map((name) => (
          <Box key={name}>
            <Box width={14} flexShrink={0}>
              <Text
                bold={name === current}
                color={name === current ? 'cyan' : undefined}
              >{`${name === current ? '›' : ' '} ${name}`}</Text>
            </Box>
            {field(name)}
          </Box>
        ))}
      </Box>
      <Text dimColor>{progress.isStarting ? 'Starting…' : HELP[current]}</Text>
      {progress.error && <Text color="red">{printable(progress.error)}</Text>}
    </Box>
  );
}

export function NewSessionForm(): ReactElement {
  const state = useCommand<HarnessSummary[]>(['harness', 'list']);
  useTitle('New session');
  const rank = ({ isDefault, takesMessages }: HarnessSummary): number => (isDefault ? 0 : takesMessages ? 1 : 2);
  return state.data ? (
    <Form harnesses={state.data.filter(({ installed }) => installed).toSorted((a, b) => rank(a) - rank(b))} />
  ) : (
    <Status state={state} />
  );
}
