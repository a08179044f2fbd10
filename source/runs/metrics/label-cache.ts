/** Reads each distinct label of a log once, since making a string of every one would be most of the cost. */
import { type Label, readLabel, type Tie, withSplit } from './labels.ts';

const CACHED_LABELS = 20_000;

/** `next` is the label that followed it last time, which in a log is nearly always the one that follows now. */
type Cached = { text: Buffer; tie: Tie; scope: string; label: Label; next: Cached | undefined };

function isMatch(
  cached: Cached | undefined,
  bytes: Buffer,
  start: number,
  end: number,
  tie: Tie,
  scope: string,
): cached is Cached {
  if (cached === undefined || cached.tie !== tie || cached.scope !== scope) return false;
  const { text } = cached;
  if (text.length !== end - start) return false;
  for (let at = start; at < end; at++) if (bytes[at] !== text[at - start]) return false;
  return true;
}

function inScope(label: Label, scope: string): Label {
  if (!scope.endsWith('/')) return withSplit(label, scope);
  return label.kind === 'metric' && !label.name.startsWith(scope) ? { ...label, name: scope + label.name } : label;
}

export class LabelCache {
  private readonly cache = new Map<number, Cached>();
  private previous: Cached | undefined;

  /** `scope` is an enclosing object's key, as in `val/`, or the line's split, as in `val_`. */
  labelAt(bytes: Buffer, start: number, end: number, tie: Tie, scope: string): Label {
    let found = this.previous?.next;
    if (!isMatch(found, bytes, start, end, tie, scope)) {
      found = this.lookUp(bytes, start, end, tie, scope);
      if (this.previous) this.previous.next = found;
    }
    this.previous = found;
    return found.label;
  }

  private lookUp(bytes: Buffer, start: number, end: number, tie: Tie, scope: string): Cached {
    let hash = tie.length + 8 * scope.length;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + (bytes[at] as number)) & 0x3fffffff;
    const cached = this.cache.get(hash);
    if (isMatch(cached, bytes, start, end, tie, scope)) return cached;
    if (this.cache.size >= CACHED_LABELS) this.cache.clear();
    const text = Buffer.from(bytes.subarray(start, end));
    const label = inScope(readLabel(text.toString(), tie), scope);
    const entry = { text, tie, scope, label, next: undefined };
    this.cache.set(hash, entry);
    return entry;
  }
}
