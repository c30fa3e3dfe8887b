/** Retry-After was counted from the reply, a few milliseconds before the time that is passed here. */
const SLACK = 100;

/**
 * When to poll a create first. Each answer brings a new Retry-After, so a poll that comes too early
 * delays the next. It moves to the time that such creates take, if the second poll would be no sooner.
 */
export function firstPollAt(allowedAt: number, now: number, createTime = 0): number {
  const likelyAt = now + createTime;
  const secondAt = allowedAt + (allowedAt - now);
  return likelyAt > allowedAt && likelyAt <= secondAt + SLACK ? likelyAt : allowedAt;
}
