import { setImmediate as nextTurn } from 'node:timers/promises';

/** A few milliseconds of work on rows of the store. */
const USUAL_SIZE = 250;

/** A long list a little at a time, so that keystrokes pass in between. */
export async function* slicesOf<Item>(items: Item[], size = USUAL_SIZE): AsyncGenerator<Item[]> {
  for (let first = 0; first < items.length; first += size) {
    if (first > 0) await nextTurn();
    yield items.slice(first, first + size);
  }
}

export async function mapSlices<Item, Result>(items: Item[], map: (slice: Item[]) => Result[]): Promise<Result[]> {
  const results: Result[] = [];
  for await (const slice of slicesOf(items)) results.push(...map(slice));
  return results;
}
