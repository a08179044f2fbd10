/** What orx adds to one Claude Code process. The user's own configuration is never written. */
import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shlex';
import type { Environment } from '../../platform/paths.ts';
import { orxShim } from '../../sessions/agent-environment.ts';
import type { Launch } from '../harness.ts';
import { SHELL_TIMEOUT_MS } from '../program.ts';

const HOOK_EVENT = 'claude';
export const WAKE_EVENT = 'claude-wake';

export function transcriptFile(conversationId: string | null, env: Environment): string | undefined {
  const projects = join(env.CLAUDE_CONFIG_DIR || join(env.HOME ?? '/', '.claude'), 'projects');
  if (!conversationId || !existsSync(projects)) return undefined;
  return readdirSync(projects)
    .map((folder) => join(projects, folder, `${conversationId}.jsonl`))
    .find(existsSync);
}

function settingsFor({ paths, session, env, directory, artifactsDirectory }: Launch): object {
  const report = { type: 'command', command: `${quote(orxShim(paths))} hook ${HOOK_EVENT}` };
  const wake = {
    type: 'command',
    command: `${quote(orxShim(paths))} hook ${WAKE_EVENT}`,
    asyncRewake: true,
    timeout: 7 * 86_400,
    rewakeMessage: 'Notice from orx:',
    rewakeSummary: 'Notice from orx',
  };
  const hooks = [{ hooks: session.headless ? [report] : [report, wake] }];
  return {
    disableAllHooks: false,
    permissions: { allow: ['Bash(orx *)', `Read(/${directory}/**)`], additionalDirectories: [artifactsDirectory] },
    // Has no effect unless the user has turned Claude's sandbox on.
    sandbox: { filesystem: { allowWrite: [`/${env.ORX_SPOOL}`] } },
    env: { BASH_DEFAULT_TIMEOUT_MS: SHELL_TIMEOUT_MS, BASH_MAX_TIMEOUT_MS: SHELL_TIMEOUT_MS },
    hooks: { SessionStart: hooks, UserPromptSubmit: hooks, Stop: hooks, StopFailure: hooks },
  };
}

function writePlugin({ directory, skillsDirectory }: Launch): string {
  const plugin = join(directory, 'claude-plugin');
  mkdirSync(join(plugin, '.claude-plugin'), { recursive: true });
  writeFileSync(join(plugin, '.claude-plugin/plugin.json'), JSON.stringify({ name: 'orx' }));
  cpSync(skillsDirectory, join(plugin, 'skills'), { recursive: true });
  return plugin;
}

/** `--resume` fails for a conversation that has had no turn, so such a one starts afresh. */
function conversationArguments({ session, env, signals }: Launch): string[] {
  if (session.conversationId && transcriptFile(session.conversationId, env))
    return ['--resume', session.conversationId];
  const id = randomUUID();
  signals.conversation(id);
  return ['--session-id', id];
}

export function commandLine(launch: Launch): string[] {
  const { session, directory } = launch;
  const [settings, instructions] = [join(directory, 'claude-settings.json'), join(directory, 'instructions.md')];
  writeFileSync(settings, JSON.stringify(settingsFor(launch)));
  writeFileSync(instructions, launch.instructions);
  const choices = Object.entries({
    'permission-mode': session.permissionMode,
    model: session.model,
    effort: session.effort,
  });
  return [
    launch.program,
    ...conversationArguments(launch),
    ...['--settings', settings, '--plugin-dir', writePlugin(launch), '--append-system-prompt-file', instructions],
    ...choices.flatMap(([flag, value]) => (value ? [`--${flag}=${value}`] : [])),
  ];
}
