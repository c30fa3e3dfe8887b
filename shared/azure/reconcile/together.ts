import pLimit from "p-limit";

/**
 * The default network's nine reads fit in one round. At 300 ms a call this makes 33 a second, which
 * ARM's bucket of 250 reads, refilled at 25 a second, bears for the length of a phase.
 */
export const AT_ONCE = 10;

/**
 * Does independent work a few items at a time, and returns the results in the items' order. After
 * a failure it starts no more, and throws the earliest item's error only once the rest have ended,
 * so that no call is left running with nobody to record its answer.
 */
export async function together<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const errors = new Map<number, unknown>();
  await pLimit(AT_ONCE).map(items, async (item, index) => {
    if (errors.size > 0) return;
    try {
      results[index] = await work(item);
    } catch (error) {
      errors.set(index, error);
    }
  });
  if (errors.size > 0) throw errors.get(Math.min(...errors.keys()));
  return results;
}
