import { conditionsOf, type Condition } from "../model/condition.ts";
import type { StoredObject } from "../model/object.ts";
import { timestamp } from "../runtime/clock.ts";

/** What a job decides about a condition. The engine adds the generation and the time. */
export type ConditionUpdate = Omit<Condition, "observedGeneration" | "lastTransitionTime">;

const SEVERITY_RANK = { Error: 3, Warning: 2, Info: 1 };

/** A condition, less its type, for a wait that is nobody's fault. */
export function waiting(reason: string, message: string): Omit<ConditionUpdate, "type"> {
  return { status: "False", severity: "Info", reason, message };
}

export function stampConditions(
  updates: ConditionUpdate[],
  previous: Condition[],
  { generation, now }: { generation: number; now: number },
): Condition[] {
  return updates.map((update) => {
    const before = previous.find(({ type }) => type === update.type);
    const unchanged = before?.status === update.status;
    return {
      ...update,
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

/** An object's conditions after a job's updates, which are stamped. Others' conditions stay. */
export function updatedConditions(
  { object, now }: { object: StoredObject; now: number },
  updates: ConditionUpdate[],
  ownTypes?: readonly string[],
): Condition[] {
  const before = conditionsOf(object);
  const own = stampConditions(updates, before, { generation: object.metadata.generation, now });
  return withOthersConditions(own, before, ownTypes);
}

/** The most severe condition that is not True. Among equals, the first. */
export function mostSevere<V extends Pick<ConditionUpdate, "status" | "severity">>(
  updates: V[],
): V | undefined {
  const rank = ({ severity = "Info" }: V): number => SEVERITY_RANK[severity];
  return updates.filter(({ status }) => status !== "True").toSorted((a, b) => rank(b) - rank(a))[0];
}

export function isFailing({ status, severity }: Condition): boolean {
  return status !== "True" && (severity === "Warning" || severity === "Error");
}
