import { closest, distance } from 'fastest-levenshtein';

export const countOf = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** `a, b, c and 4 more`. */
export const someOf = (items: readonly string[], most = 8): string =>
  items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');

/** ` Did you mean X?`, or nothing when no candidate is near. */
export function suggestion(typed: string, candidates: readonly string[]): string {
  const nearest =
    candidates.find((name) => typed.length > 2 && name.startsWith(typed)) ?? closest(typed.slice(0, 80), candidates);
  const isNear =
    nearest && (nearest.startsWith(typed) || distance(typed.slice(0, 80), nearest) <= Math.max(2, typed.length / 2));
  return isNear ? ` Did you mean \`${nearest}\`?` : '';
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 172_800)
    return `${Math.floor(seconds / 3600)}h${String(Math.floor(seconds / 60) % 60).padStart(2, '0')}m`;
  return `${Math.floor(seconds / 86_400)}d`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

/** A commit's id, as people quote it. */
export const short = (commit: string): string => commit.slice(0, 8);

export const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
