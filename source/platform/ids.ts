import { randomInt } from 'node:crypto';
import { Failure } from './failure.ts';

const ALPHABET = 'abcdefghjkmnpqrstuvwxyz23456789';

export const ID_LENGTH = 10;

export const newId = (): string =>
  Array.from({ length: ID_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');

/** The one record that a typed id or prefix names. `listedBy` is the command that shows the valid ids. */
export function onlyMatch<Row extends { id: string }>(
  matches: Row[],
  noun: string,
  typed: string,
  listedBy: string,
): Row {
  const [first] = matches;
  if (!first) throw new Failure('failed', `No ${noun} matches "${typed}". \`${listedBy}\` lists them.`);
  if (matches.length === 1) return first;
  const some = matches.slice(0, 5).map((match) => match.id);
  throw new Failure('usage', `"${typed}" matches more than one ${noun} (${some.join(', ')}). Type more of the id.`);
}
