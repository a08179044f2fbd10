/** The tree in words and glyphs, for tables, wake-ups and views alike. */
import { formatValue } from '../runs/metrics/points.ts';
import type { Verdict } from './standings.ts';
import type { TreeNode } from './tree.ts';

export type TreeRow = { node: TreeNode; prefix: string };

const GIVE_UP_AFTER = 2;

export const VERDICT_WORDS: Record<Verdict, string> = {
  better: 'win',
  unreplicated: 'unreplicated',
  'within-spread': 'within spread',
  same: 'no change',
  worse: 'worse',
};

/** Depth first. Only the innermost `deepest` levels of indentation are drawn. */
export function inTreeOrder(nodes: TreeNode[], deepest = 12): TreeRow[] {
  const children = new Map<string | null, TreeNode[]>();
  for (const node of nodes) if (!children.get(node.parentId)?.push(node)) children.set(node.parentId, [node]);
  const rows: TreeRow[] = [];
  const stack = (children.get(null) ?? []).map((node) => ({ node, prefix: '', below: '' })).reverse();
  const trimmed = (text: string): string => (text.length > 2 * deepest ? `… ${text.slice(2 - 2 * deepest)}` : text);
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { node, prefix, below } = next;
    rows.push({ node, prefix });
    for (const [fromEnd, child] of (children.get(node.id) ?? []).toReversed().entries())
      stack.push({
        node: child,
        prefix: trimmed(below + (fromEnd === 0 ? '└ ' : '├ ')),
        below: trimmed(below + (fromEnd === 0 ? '  ' : '│ ')),
      });
  }
  return rows;
}

/** A star marks the path to the best node. */
export const glyphOf = ({ frozen, isOnBestPath }: TreeNode): string => (!frozen ? '◇' : isOnBestPath ? '★' : '◆');

export const formatPercent = (percent: number): string =>
  `${percent > 0 ? '+' : ''}${Math.abs(percent) >= 100 ? percent.toFixed(0) : Math.abs(percent) >= 0.1 ? percent.toFixed(1) : formatValue(percent, 1)}%`;

export function formatChange({ change, changePercent }: TreeNode): string {
  if (changePercent !== null) return formatPercent(changePercent);
  return change === null ? '' : `${change > 0 ? '+' : ''}${formatValue(change, 3)}`;
}

/** One to three words: what the node is doing, or else what its result is worth. */
export function stateOf(node: TreeNode): string {
  const active = node.inFlight.find(({ status }) => status !== 'queued') ?? node.inFlight[0];
  if (active) return active.reason === 'needs-approval' ? 'needs approval' : active.status;
  if (!node.frozen) return !node.ended ? 'provisional' : node.ended.status === 'done' ? 'no answer' : node.ended.status;
  if (node.unranked) return 'not ranked';
  if (node.isBest) return node.verdict === 'unreplicated' ? 'best, unreplicated' : 'best';
  return node.verdict ? VERDICT_WORDS[node.verdict] : 'frozen';
}

/** Why it waits, has no answer or has no rank. */
export function reasonOf(node: TreeNode): string | null {
  if (node.inFlight.length > 0) return node.inFlight.at(-1)?.reason ?? null;
  return node.frozen ? node.unranked : (node.ended?.reason ?? null);
}

export function describeValue({ value, values, spread }: TreeNode): string {
  if (value === null) return '';
  const repeats = `mean of ${values.length} runs${spread === null ? '' : `, spread ${formatValue(spread, 3)}`}`;
  return values.length > 1 ? `${formatValue(value, 7)} (${repeats})` : `${value}`;
}

const VERDICT_SENTENCES: Record<Verdict, string> = {
  better: 'a win: the gain is larger than the spread between runs',
  unreplicated: 'better, but unreplicated: it comes from a single run',
  'within-spread': 'inside the spread between runs, so no real difference',
  same: 'no change',
  worse: 'worse',
};

export function describeAgainstParent(node: TreeNode, parent: TreeNode | undefined): string | undefined {
  if (!parent || node.change === null) return undefined;
  const verdict = node.verdict ? `, ${VERDICT_SENTENCES[node.verdict]}` : '';
  return `Its parent ${parent.slug} has ${describeValue(parent)}: ${formatChange(node)}${verdict}.`;
}

/** What to do about a node that keeps failing. */
export function adviceOn({
  slug,
  branch,
  frozen,
  parentId,
  unanswered,
}: Pick<TreeNode, 'slug' | 'branch' | 'frozen' | 'parentId' | 'unanswered'>): string | undefined {
  if (frozen || unanswered < GIVE_UP_AFTER) return undefined;
  const instead = parentId
    ? 'Leave this node and try something else.'
    : `It is the baseline, so it needs a repair on ${branch}. An agent must stop here and ask the person.`;
  return `${unanswered} runs of ${slug} in a row have answered nothing. ${instead}`;
}
