/** The first index from which `holds` is true of every item, or else the length. */
export function firstWhere<Item>(sorted: readonly Item[], holds: (item: Item) => boolean) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(sorted[middle]!)) high = middle;
    else low = middle + 1;
  }
  return low;
}
