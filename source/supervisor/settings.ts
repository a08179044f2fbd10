import { totalmem } from 'node:os';
import { storedSettings } from '../../store/configuration.ts';
import type { Db } from '../../store/database.ts';
import { Failure } from '../platform/failure.ts';
import { isLeaderKey } from '../terminal/keys.ts';
import { suggestion } from '../text/phrases.ts';

type Setting = { help: string; default: string; expects: string; accepts(value: string): boolean };

export const hasLittleMemory = totalmem() <= 8 * 2 ** 30;

const wholeNumber = (least: number): Pick<Setting, 'expects' | 'accepts'> => ({
  expects: `a whole number from ${least}`,
  accepts: (value) => /^\d{1,9}$/.test(value) && Number(value) >= least,
});

const oneOf = (...choices: string[]): Pick<Setting, 'expects' | 'accepts'> => ({
  expects: choices.join(', '),
  accepts: (value) => choices.includes(value),
});

export const settings = {
  harness: {
    help: 'The agent of a new session; `auto` is the first one installed',
    default: 'auto',
    expects: 'a name from `orx harness list`, or auto',
    accepts: (value) => value !== '',
  },
  leader: {
    help: 'The key that opens the menu in a session pane',
    default: 'ctrl+]',
    expects: 'ctrl+ and a letter other than c, d, h, i, j, m and z, or one of ] \\ ^ _ space',
    accepts: isLeaderKey,
  },
  'idle-timeout': {
    help: 'Seconds before an idle agent is put to sleep; 0 is never',
    default: hasLittleMemory ? '120' : '900',
    ...wholeNumber(0),
  },
  'local.slots': { help: 'How many runs execute on this machine at once', default: '1', ...wholeNumber(1) },
  backend: {
    help: 'Where runs execute unless `--backend` says otherwise',
    default: 'local',
    expects: 'a value of `orx exp run --backend`',
    accepts: (value) => value !== '',
  },
  'helpers.per-message': {
    help: 'How many helpers a session may spawn for each message from you',
    default: '20',
    ...wholeNumber(0),
  },
  'helpers.permissions': {
    help: "A helper on another harness than its parent: `ask` first, or use that agent's `configured` mode",
    default: 'ask',
    ...oneOf('ask', 'configured'),
  },
} satisfies Record<string, Setting>;

export type SettingName = keyof typeof settings;

export function settingNamed(name: string): SettingName {
  if (Object.hasOwn(settings, name)) return name as SettingName;
  throw new Failure(
    'usage',
    `There is no setting "${name}".${suggestion(name, Object.keys(settings))} \`orx config list\` shows them all.`,
  );
}

export const readSetting = (db: Db, name: SettingName): string =>
  storedSettings.get(db, name)?.value ?? settings[name].default;

export function writeSetting(db: Db, name: SettingName, value: string): void {
  if (!settings[name].accepts(value))
    throw new Failure('usage', `"${value}" is not a value for ${name}. It takes ${settings[name].expects}.`);
  storedSettings.put(db, { id: name, value });
}
