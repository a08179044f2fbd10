import pLimit from 'p-limit';

const queues = new Map<string, { limit: ReturnType<typeof pLimit>; size: number }>();

/** Work under one key takes turns, `atOnce` at a time. */
export function inTurn<Result>(key: string, work: () => Promise<Result>, atOnce = 1): Promise<Result> {
  const queue = queues.get(key) ?? { limit: pLimit(atOnce), size: 0 };
  queues.set(key, queue);
  queue.size++;
  return queue.limit(work).finally(() => --queue.size === 0 && queues.delete(key));
}

/** True while work under the key runs or waits. */
export const isTaken = (key: string): boolean => queues.has(key);
