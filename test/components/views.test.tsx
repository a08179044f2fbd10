import { expect, test } from 'vitest';
import { NewSessionForm } from '../../components/sessions/NewSessionForm.tsx';
import { SessionList } from '../../components/sessions/SessionList.tsx';
import { Pager } from '../../components/widgets/Pager.tsx';
import { wordsOf } from '../../components/workbench/command-line.ts';
import { Footer } from '../../components/workbench/Footer.tsx';
import { renderView } from '../support/view.tsx';

const session = (id, state, more = {}) => ({ id, title: id, state, parentId: null, approvals: [], marks: [], ...more });

test('the session list nests helpers, and gives each state a glyph of its own', () => {
  const sessions = [
    session('sweep', 'working'),
    session('survey', 'idle', { parentId: 'sweep' }),
    session('write\x1b[2J up', 'needs-you', { parentId: 'sweep', unseen: true }),
    session('old', 'sleeping'),
  ];
  const { text } = renderView(
    <SessionList sessions={sessions} selectedId="sweep" isChoosing={false} width={24} height={6} />,
  );
  expect(
    text()
      .split('\n')
      .slice(1, -1)
      .map((row) => row.slice(1, -1).trimEnd()),
  ).toEqual(['›1 ● sweep', ' 2 ├ ○ survey', ' 3 └ ! * write up', ' 4 z old']);
});

test('the form offers only installed agents, and passes on what was chosen', async () => {
  const harnesses = [
    { name: 'codex', label: 'Codex', installed: false, takesMessages: true, permissionModes: [] },
    { name: 'claude', label: 'Claude Code', installed: true, takesMessages: true, permissionModes: ['manual', 'plan'] },
  ];
  const view = renderView(<NewSessionForm />, ([command]) => (command === 'harness' ? harnesses : { id: 'new' }));
  await view.shows('› Prompt');
  await view.press('down', 'right', 'down', 'right', 'down', 'left', 'down', 'right', 'enter');
  await view.type('sparse attention');
  await view.press('enter');
  expect(view.host.query).toHaveBeenLastCalledWith(
    [
      'session',
      'new',
      '--harness',
      'claude',
      '--permission-mode',
      'manual',
      '--allow-runs',
      'all',
      '--title',
      'sparse attention',
      '--',
      expect.stringMatching(/orx-literature.*sparse attention$/s),
    ],
    expect.anything(),
  );
  expect(view.host.showSession).toHaveBeenCalledWith('new');
});

test('the pager searches, and copies a range without its wrapping', async () => {
  const lines = [
    ...Array.from({ length: 50 }, (_, line) => `line ${line}`),
    'a needle that is wider than the pane',
    'last',
  ];
  const view = renderView(<Pager lines={lines} width={20} height={5} />);
  await view.press('/');
  await view.type('NEEDLE');
  await view.press('enter');
  await view.shows(/▌a needle.*\n▌.*pane/);
  await view.press('v', 'G', 'y');
  expect(view.host.copy).toHaveBeenCalledWith('a needle that is wider than the pane\nlast');
});

test('the pager wraps prose between words, and jumps to a line', async () => {
  const lines = [...Array(20).fill('filler'), 'the quick brown fox jumps over the dog', ...Array(20).fill('filler')];
  const view = renderView(<Pager lines={lines} width={17} height={4} isProse jump={{ line: 20 }} />);
  await view.shows(/^▌the quick brown\s+▌fox jumps over\s+▌the dog\s+filler$/);
});

test("the pager hangs the rest of a table's row under its second column", () => {
  const { text } = renderView(<Pager lines={['  q    Detach and go on']} width={19} height={2} isProse />);
  expect(text()).toMatch(/^▌ {2}q {4}Detach and ?\n▌ {7}go on$/);
});

test('the bottom line drops hints from the end, and keeps the last ones', () => {
  const { text } = renderView(
    <Footer
      width={28}
      hints={[
        ['a', 'first'],
        ['b', 'second'],
        ['c', 'third'],
      ]}
      lastHints={[['^]', 'menu']]}
    />,
  );
  expect(text()).toBe(' a first  b second  ^] menu');
});

test('free text in the command bar needs no quotes', () => {
  expect(wordsOf('orx discover all what\'s "new" in RL? --limit 5')).toEqual([
    'discover',
    'all',
    'what\'s "new" in RL?',
    '--limit',
    '5',
  ]);
  expect(wordsOf('session send abc "quoted as in a shell"')).toEqual([
    'session',
    'send',
    'abc',
    'quoted as in a shell',
  ]);
  expect(wordsOf('create-experiment --parent base --title lr 0.3').at(-1)).toBe('lr 0.3');
  expect(wordsOf("session send abc don't guess -- use --json").slice(3)).toEqual(['--', "don't guess -- use --json"]);
  expect(wordsOf('library add ~/papers a~b')).toEqual(['library', 'add', `${process.env.HOME}/papers`, 'a~b']);
  expect(wordsOf('project edit --run-command "python a.py"')).toEqual([
    'project',
    'edit',
    '--run-command',
    'python a.py',
  ]);
});
