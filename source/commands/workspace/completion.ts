/** Completion for shells and for the command bar, from the command table. */
import { experimentsOf } from '../../../store/experiments.ts';
import { allProjects } from '../../../store/projects.ts';
import { recentRuns } from '../../../store/runs.ts';
import { sessionsOf } from '../../../store/sessions.ts';
import { allHarnesses } from '../../harnesses/registry.ts';
import { settings } from '../../supervisor/settings.ts';
import { opening } from '../../text/printable.ts';
import {
  ANY_READER,
  type Argument,
  type Call,
  type Command,
  defineCommand,
  type Flag,
  flagsOf,
  type ValueKind,
} from '../command.ts';
import { matchCommand, withCommandName } from '../parse.ts';
import type { CommandGroup } from '../table.ts';

export type Candidate = { word: string; note: string };
type Lookup = (kind: ValueKind) => Candidate[];

const SCRIPTS = {
  bash: `_orx() {
  local IFS=$'\\n'
  COMPREPLY=($(orx complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _orx orx`,
  zsh: `#compdef orx
_orx() {
  local -a found
  found=(\${(f)"$(orx complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null | tr '\\t' ':')"})
  _describe orx found || _files
}
compdef _orx orx`,
  fish: `complete -c orx -a '(orx complete -- (commandline -opc)[2..] (commandline -ct | string collect -a) 2>/dev/null)'`,
};

function storedValues(
  { workspace: { db }, project }: Pick<Call, 'workspace' | 'project'>,
  kind: ValueKind,
): Candidate[] {
  if (kind === 'session') return sessionsOf(db, project().id).map(({ id, title }) => ({ word: id, note: title }));
  if (kind === 'experiment')
    return experimentsOf(db, project().id).map(({ slug, title }) => ({ word: slug, note: title }));
  if (kind === 'run') {
    const recent = recentRuns(db, project().id, 200);
    return [
      ...[...new Set(recent.map(({ slug }) => slug))].map((word) => ({ word, note: 'its latest run' })),
      ...recent.map(({ id, slug, status }) => ({ word: id, note: `${slug} ${status}` })),
    ];
  }
  if (kind === 'project') return allProjects(db).map(({ id, name }) => ({ word: id, note: name }));
  if (kind === 'harness') return allHarnesses(db).map(({ name, label }) => ({ word: name, note: label }));
  return Object.entries(settings).map(([word, { help }]) => ({ word, note: help }));
}

function commandWords(commands: Command[], before: string[]): Candidate[] {
  const prefix = before.map((word) => `${word} `).join('');
  const found = new Map<string, string>();
  for (const { name, summary, hidden } of commands) {
    if (hidden || !name.startsWith(prefix)) continue;
    const [word = '', verb] = name.slice(prefix.length).split(' ');
    found.set(word === 'print' ? '--print' : word, verb ? [found.get(word), verb].filter(Boolean).join(', ') : summary);
  }
  return [...found].map(([word, note]) => ({ word, note }));
}

function candidatesFor(commands: Command[], before: string[], typed: string, lookup: Lookup): Candidate[] {
  const words = before.length > 0 ? withCommandName(before) : [];
  const command = matchCommand(commands, words);
  if (!command) return commandWords(commands, words);
  const flags = flagsOf(command);
  const valuesOf = ({ choices, completes }: Argument | Flag): Candidate[] =>
    choices?.map((word) => ({ word, note: '' })) ?? (completes ? lookup(completes) : []);
  const takingValue = (word = ''): Flag | undefined =>
    word.startsWith('--') && flags[word.slice(2)]?.value ? flags[word.slice(2)] : undefined;
  const awaited = takingValue(words.at(-1));
  if (awaited) return valuesOf(awaited);
  if (typed.startsWith('-'))
    return Object.entries(flags).map(([name, { help }]) => ({ word: `--${name}`, note: help }));
  const positional =
    words.filter((word, index) => !word.startsWith('-') && !takingValue(words[index - 1])).length -
    command.name.split(' ').length;
  const args = Object.values(command.args ?? {});
  const argument = args[positional] ?? args.find(({ many }) => many);
  return [...commandWords(commands, words), ...(argument ? valuesOf(argument) : [])];
}

export function complete(groups: () => CommandGroup[]): Command {
  const matching = (given: string[], lookup: Lookup): Candidate[] => {
    // bash hands over `--goal=m` as three words, and `--goal=` as two.
    const words = given.flatMap((word, index) => (word !== '=' ? [word] : index === given.length - 1 ? [''] : []));
    const typed = words.at(-1) ?? '';
    const all = candidatesFor(
      groups().flatMap(({ commands }) => commands),
      words.slice(0, -1),
      typed,
      lookup,
    );
    return all.filter(({ word }) => word.startsWith(typed)).slice(0, 200);
  };
  return defineCommand({
    name: 'complete',
    summary: 'Print the completions of the last word',
    hidden: true,
    args: { words: { value: 'WORD', optional: true, many: true } },
    callers: ANY_READER,
    run: (call) => matching(call.args.words, (kind) => storedValues(call, kind)),
    runLocally: ({ args }) => matching(args.words, () => []),
    text: (candidates) => candidates.map(({ word, note }) => `${word}\t${opening(note, 60)}`).join('\n'),
  });
}

export const completion = defineCommand({
  name: 'completion',
  summary: 'Print the completion script for a shell',
  details:
    'Save it where the shell looks for one: `orx completion bash > ~/.local/share/bash-completion/completions/orx`, or with `fish` as ~/.config/fish/completions/orx.fish. For zsh, save it as a file and source that from ~/.zshrc, after `compinit`.',
  args: { shell: { value: 'SHELL', choices: ['bash', 'zsh', 'fish'] } },
  runLocally: ({ args }) => SCRIPTS[args.shell],
  text: (script) => script,
});
