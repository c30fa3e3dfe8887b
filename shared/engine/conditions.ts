import type { Condition } from "../model/condition.ts";
import { timestamp } from "../runtime/clock.ts";

/** What a job decides about a condition. The engine adds the generation and the time. */
export type ConditionUpdate = Omit<Condition, "observedGeneration" | "lastTransitionTime">;

const GRAVITY = { Error: 3, Warning: 2, Info: 1 };

export function stampConditions(
  verdicts: ConditionUpdate[],
  previous: Condition[],
  { generation, now }: { generation: number; now: number },
): Condition[] {
  return verdicts.map((verdict) => {
    const before = previous.find(({ type }) => type === verdict.type);
    const unchanged = before?.status === verdict.status;
    return {
      ...verdict,
      observedGeneration: generation,
      lastTransitionTime: unchanged ? before.lastTransitionTime : timestamp(now),
    };
  });
}

/**
 * A job's conditions, followed by those that others have added. `ownTypes` are those
 * that the job sets only at times, and that must go when it does not.
 */
export function withOthersConditions(
  own: Condition[],
  previous: Condition[],
  ownTypes: readonly string[] = [],
): Condition[] {
  const types = new Set([...ownTypes, ...own.map(({ type }) => type)]);
  return [...own, ...previous.filter(({ type }) => !types.has(type))];
}

/** The verdict that most needs attention, the earliest among equals; none if all are true. */
export function gravest<V extends Pick<ConditionUpdate, "status" | "severity">>(
  verdicts: V[],
): V | undefined {
  const gravity = ({ severity = "Info" }: V): number => GRAVITY[severity];
  return verdicts
    .filter(({ status }) => status !== "True")
    .toSorted((a, b) => gravity(b) - gravity(a))[0];
}

export function isFailing({ status, severity }: Condition): boolean {
  return status !== "True" && (severity === "Warning" || severity === "Error");
}
