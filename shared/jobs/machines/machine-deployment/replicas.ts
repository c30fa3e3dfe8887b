/** A MachineSet that no longer makes Machines, because its deployment has moved on to another. */
export interface EarlierSet {
  /** Its `spec.replicas`. */
  wanted: number;
  /** Its Machines, those that are being deleted included. */
  actual: number;
  /** It has confirmed that it makes no more, so `actual` can only fall. */
  isSettled: boolean;
  /** How many of its Machines are annotated to go first, or are going. */
  marked: number;
}

export interface Shares {
  active: number;
  earlier: number[];
}

/**
 * Shares a deployment's replicas out among its sets, which come oldest first. No Machine is deleted to
 * make room for a newer one, and the active set grows only by the Machines that have really gone.
 */
export function shareReplicas(
  replicas: number,
  active: Pick<EarlierSet, "wanted" | "marked">,
  earlier: readonly EarlierSet[],
): Shares {
  const shares = [
    ...earlier.map(({ wanted, actual, isSettled, marked }) => {
      const count = isSettled ? Math.min(wanted, actual) : wanted;
      // Marked Machines beyond the count have already been given up.
      return { count, marked: Math.max(0, marked - Math.max(0, actual - count)) };
    }),
    { count: active.wanted, marked: active.marked },
  ];
  let surplus = sum(shares.map(({ count }) => count)) - replicas;
  for (const limit of ["marked", "count"] as const) {
    for (const share of shares) {
      const taken = Math.max(0, Math.min(surplus, share[limit], share.count));
      share.count -= taken;
      surplus -= taken;
    }
  }
  const counts = shares.map(({ count }) => count);
  const kept = counts.pop() ?? 0;
  const isSettled = earlier.every((set) => set.isSettled);
  const room = isSettled ? replicas - sum(earlier.map(({ actual }) => actual)) : 0;
  return { active: Math.max(kept, room), earlier: counts };
}

export function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}
