/** What a command is. The CLI, the command bar, help, completion and the reference all read these records. */
import type { Project } from '../../store/projects.ts';
import type { Environment } from '../platform/paths.ts';
import type { Caller, Role } from '../supervisor/caller.ts';
import type { TuiTarget } from '../supervisor/protocol.ts';
import type { Workspace } from '../supervisor/workspace.ts';

/** What completion offers for a value. */
export type ValueKind = 'session' | 'experiment' | 'run' | 'project' | 'harness' | 'setting';

export type Argument = {
  /** As the usage line shows it, such as `EXP`. */
  value: string;
  optional?: true;
  /** Takes all the remaining words. */
  many?: true;
  choices?: readonly string[];
  completes?: ValueKind;
};

export type Flag = {
  help: string;
  /** The placeholder of a flag that takes a value; a flag without one is a switch. */
  value?: string;
  /** Parsed and checked before the handler runs. `seconds` also takes `90s`, `30m`, `4h` and `2d`. */
  as?: 'integer' | 'seconds';
  many?: true;
  choices?: readonly string[];
  completes?: ValueKind;
  /** Narrows who may use this flag; otherwise it is whoever may call the command. */
  callers?: readonly Role[];
};

type ArgumentValue<A extends Argument> = A extends { many: true }
  ? string[]
  :
      | (A extends { choices: readonly (infer Choice)[] } ? Choice : string)
      | (A extends { optional: true } ? undefined : never);

type FlagValue<F extends Flag> = F extends { value: string }
  ? F extends { many: true }
    ? string[]
    :
        | (F extends { as: string } ? number : F extends { choices: readonly (infer Choice)[] } ? Choice : string)
        | undefined
  : boolean;

export type Arguments = Record<string, Argument>;
export type Flags = Record<string, Flag>;
export type FlagValues<F extends Flags> = { [Name in keyof F]: FlagValue<F[Name]> };

/** What a command has, with or without a supervisor. */
export type LocalCall<A extends Arguments = Arguments, F extends Flags = Flags> = {
  args: { [Name in keyof A]: ArgumentValue<A[Name]> };
  flags: FlagValues<F>;
  cwd: string;
  /** The person's own environment, or the one that an agent's session was started with. */
  env: Environment;
  /** True when the result will be printed as JSON or handed to a view. */
  json: boolean;
  /** The width of the caller's terminal; undefined when stdout is not one. */
  columns?: number;
  /** A line on stderr. */
  note(text: string): void;
};

export type Call<A extends Arguments = Arguments, F extends Flags = Flags> = LocalCall<A, F> & {
  workspace: Workspace;
  caller: Caller;
  /** The session in focus, when the command comes from the command bar. */
  focusedSession?: string;
  stdinIsTerminal: boolean;
  /** Aborts when the client goes away. */
  signal: AbortSignal;
  /** Lets the command tidy up and answer after Ctrl+C. The result aborts on that, and with `signal`. */
  catchInterrupts(): AbortSignal;
  /** The named project; else the session's, else the one around `cwd`, which is registered on first use. */
  project(reference?: string): Project;
  stdin(): Promise<string>;
  /** Streams to stdout as is, and waits for a slow reader. Clean untrusted text first. */
  write(output: string | Uint8Array): Promise<void>;
  /** Shows an unfinished result in the command's view. */
  partial(data: unknown): void;
  /** Runs once the caller has the whole answer, and never if it went away first. */
  onceReceived(action: () => unknown): void;
  /** Runs a program on the person's own terminal and returns its exit code. */
  runInTerminal(argv: string[]): Promise<number>;
  openTui(target: TuiTarget): void;
};

type Description<A extends Arguments, F extends Flags, Data> = {
  /** One or two words. */
  name: string;
  summary: string;
  /** More for `--help` and the reference. */
  details?: string;
  args?: A;
  flags?: F;
  /** Who may call it besides the person. */
  callers?: readonly Role[];
  /** Those who reach the handler only to be refused by the rule itself. */
  turnsAway?: readonly Role[];
  hidden?: true;
  /** The view that the command bar opens for it. */
  view?: string;
  /** The result for a reader. Control sequences are removed from it. A command without this returns no data and has no `--json`. */
  text?(data: Data, call: LocalCall<A, F>): string;
  exitCode?(data: Data): number;
};

export type CommandRecord<A extends Arguments, F extends Flags, Data> = Description<A, F, Data> & {
  run?(call: Call<A, F>): Data | Promise<Data>;
  /** The handler where there is no supervisor, in the client's own process. */
  runLocally?(call: LocalCall<A, F>): Data | Promise<Data>;
};

export type Command = CommandRecord<Arguments, Flags, unknown>;

export const ANY_READER = ['agent', 'helper', 'run'] as const;
export const ANY_AGENT = ['agent', 'helper'] as const;

export const defineCommand = <
  const A extends Arguments = Record<never, never>,
  const F extends Flags = Record<never, never>,
  Data = void,
>(
  record: CommandRecord<A, F, Data>,
): Command => record as unknown as Command;

export const flagsOf = (command: Command): Flags => ({
  ...command.flags,
  ...(command.text && { json: { help: 'Print the result as JSON' } }),
});
