import { MONTHS } from '../text/phrases.ts';

/** Reads when a rate limit lifts from an agent's own error text: "resets 3pm (Europe/Paris)", "try again in 2 minutes". */
const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };

const AMOUNT = /(\d{1,9}(?:\.\d+)?) ?(ms|(?:s|sec|second|m|min|minute|h|hr|hour|d|day)s?)(?![a-z])/gi;
const WAIT = new RegExp(`(?:again|resets?|retry) (?:in|after) (?:${AMOUNT.source},? ?(?:and )?)+`, 'i');
const CLOCK = new RegExp(
  `(?:resets|again)(?: at| on)? (?:(${MONTHS.join('|')})[a-z]* (\\d\\d?)(?:st|nd|rd|th)?,?(?: \\d{4})?(?: at)? )?(\\d\\d?)(?::([0-5]\\d))? ?([ap])m(?: \\(([\\w/+-]+)\\))?`,
  'i',
);

/** What a clock in that zone shows, as a date to be read in UTC. Undefined for an unknown zone. */
function wallClock(time: number, timeZone?: string): Date | undefined {
  try {
    return new Date(`${new Date(time).toLocaleString('sv-SE', { timeZone }).replace(' ', 'T')}Z`);
  } catch {
    return undefined;
  }
}

function statedTime(text: string, now: number): number | undefined {
  const [, month, day, hour, minute = '0', half, zone] = CLOCK.exec(text) ?? [];
  const wall = hour && wallClock(now, zone);
  if (!wall) return undefined;
  const stated = new Date(wall);
  if (month) stated.setUTCMonth(MONTHS.indexOf(month.toLowerCase()), Number(day));
  stated.setUTCHours((Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0), Number(minute), 0);
  // A time that has only just passed is not tomorrow's, and only December names a date of next year.
  if (stated.getTime() < wall.getTime() - 10 * 60_000) {
    if (!month) stated.setUTCDate(stated.getUTCDate() + 1);
    else if (stated.getUTCMonth() === 0 && wall.getUTCMonth() === 11) stated.setUTCFullYear(wall.getUTCFullYear() + 1);
  }
  return stated > wall ? now - (now % 1000) + stated.getTime() - wall.getTime() : undefined;
}

export function resetTimeIn(text: string, now = Date.now()): number | undefined {
  const wait = WAIT.exec(text)?.[0].toLowerCase();
  if (!wait) return statedTime(text, now);
  return [...wait.matchAll(AMOUNT)].reduce(
    (time, [, amount, unit = '']) => time + Number(amount) * (unit === 'ms' ? 1 : (UNIT_MS[unit.charAt(0)] ?? 0)),
    now,
  );
}
