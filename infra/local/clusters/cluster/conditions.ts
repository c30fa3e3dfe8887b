import { timestamp } from "../../../../shared/runtime/clock.ts";
import { type Condition, listAt } from "../api/object.ts";

/** An object's conditions with these in place. Each keeps its time unless its status changes. */
export function withConditions(object: unknown, wanted: Condition[], now: number): Condition[] {
  const conditions = new Map(
    listAt<Condition>(object, "status.conditions").map((each) => [each.type, each]),
  );
  for (const condition of wanted) {
    const old = conditions.get(condition.type);
    const lastTransitionTime =
      old?.status === condition.status ? old.lastTransitionTime : timestamp(now);
    conditions.set(condition.type, { ...condition, lastTransitionTime });
  }
  return [...conditions.values()];
}
