/** The environment that each session and run was started with. Environments hold keys, so most values stay in memory. */
import { storedEnvironments } from '../../store/configuration.ts';
import type { Environment } from '../platform/paths.ts';
import type { Workspace } from './workspace.ts';

const HARMLESS =
  /^(PATH|HOME|SHELL|USER|LOGNAME|TMPDIR|LANG|LANGUAGE|LC_[A-Z]+|TZ|CONDA_(PREFIX|DEFAULT_ENV|EXE)|VIRTUAL_ENV|CUDA_(HOME|PATH|VISIBLE_DEVICES)|LD_LIBRARY_PATH)$/;

/** Without one of these, a program would fail or talk to the wrong service. */
const ESSENTIAL = /(^|_)(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|BASE_URL)(_|$)/i;

/** These describe the caller's own terminal, agent or session, and would mislead a new one. */
const OF_THE_CALLER =
  /^(ORX_(TOKEN|LOCAL_SESSION|CHAT_SESSION_ID|ARTIFACTS_DIR|PROCESS_OWNER|SPOOL|RUN_DIR|REPEAT)|TERM_(PROGRAM|PROGRAM_VERSION|SESSION_ID)|TMUX(_PANE)?|STY|COLUMNS|LINES|PWD|OLDPWD|_|(VSCODE|STARSHIP|KITTY|GHOSTTY|WEZTERM|ITERM|VTE|WT)_.*|LC_TERMINAL.*|GIT_(DIR|WORK_TREE|INDEX_FILE)|CLAUDECODE|CLAUDE_(PID|EFFORT)|AI_AGENT|CLAUDE_CODE_((CHILD|SESSION|MESSAGING|STARTER|PERSONS)_.*|ENTRYPOINT|EXECPATH)|CODEX_(THREAD_ID|SANDBOX.*))$/;

export class Environments {
  private readonly whole = new Map<string, Environment>();
  private latestFromPerson: Environment = {};
  private isAnyLacking = false;

  constructor(private readonly workspace: Workspace) {}

  remember(ownerId: string, callerEnv: Environment): void {
    const entries = Object.entries(callerEnv).filter(
      (entry): entry is [string, string] => entry[1] !== undefined && !OF_THE_CALLER.test(entry[0]),
    );
    const { db } = this.workspace;
    storedEnvironments.put(db, {
      id: ownerId,
      names: entries.map(([name]) => name),
      harmless: Object.fromEntries(entries.filter(([name]) => HARMLESS.test(name))),
    });
    this.whole.set(ownerId, Object.fromEntries(entries));
  }

  /** Gives a helper or run its owner's environment, along with what that still lacks. */
  inherit(ownerId: string, fromId: string): void {
    const { db } = this.workspace;
    const stored = storedEnvironments.get(db, fromId);
    if (stored) storedEnvironments.insert(db, { ...stored, id: ownerId });
    const whole = this.whole.get(fromId);
    if (whole) this.whole.set(ownerId, whole);
  }

  /** After a restart, values come from the supervisor's own environment or the person's latest command. `lacking` names the keys that neither has. */
  recall(ownerId: string): { env: Environment; lacking: string[] } {
    const known = this.whole.get(ownerId);
    if (known) return { env: { ...known }, lacking: [] };
    const { names = [], harmless = {} } = storedEnvironments.get(this.workspace.db, ownerId) ?? {};
    const env: Environment = {};
    for (const name of names) {
      const value = harmless[name] ?? this.latestFromPerson[name] ?? process.env[name];
      if (value !== undefined) env[name] = value;
    }
    const lacking = names.filter((name) => !(name in env) && ESSENTIAL.test(name));
    if (lacking.length > 0) this.isAnyLacking = true;
    else this.whole.set(ownerId, { ...env });
    return { env, lacking };
  }

  /** Gives up on the keys that it lacks. */
  makeDo(ownerId: string): void {
    this.remember(ownerId, this.recall(ownerId).env);
  }

  forget(ownerId: string): void {
    storedEnvironments.remove(this.workspace.db, ownerId);
    this.whole.delete(ownerId);
  }

  /** Announces `keys` to whatever waits for one. */
  offer(personEnv: Environment): void {
    const isNews = Object.keys(personEnv).some((name) => !(name in this.latestFromPerson));
    Object.assign(this.latestFromPerson, personEnv);
    if (isNews && this.isAnyLacking) this.workspace.db.announce('keys', '');
  }
}

export const describeLacking = (names: string[]): string =>
  `Lacks ${names.join(', ')} since orx restarted. Run any orx command from a shell that has ${names.length > 1 ? 'them' : 'it'} set.`;
