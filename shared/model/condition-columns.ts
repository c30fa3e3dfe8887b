import { conditionsOf, type Condition } from "./condition.ts";
import type { Column } from "./kind.ts";
import type { StoredObject } from "./object.ts";
import { pauseOf } from "./pause.ts";

/** How an object's Ready condition shows in `kubectl get`. */
export const READY_COLUMNS: readonly Column<unknown>[] = [
  {
    name: "Ready",
    description: "The Ready condition, or Unknown until it describes the current generation.",
    jsonPath: conditionPath("Ready", "status"),
    value: (object) => currentReady(object)?.status ?? "Unknown",
  },
  {
    name: "Reason",
    description:
      "Why it is ready, or is not. A pause comes first, since Ready is then out of date.",
    jsonPath: conditionPath("Ready", "reason"),
    value: (object) => (pauseOf(object) ?? currentReady(object))?.reason,
  },
  {
    name: "Message",
    description: "The details of the reason.",
    priority: 1,
    jsonPath: conditionPath("Ready", "message"),
    value: (object) => (pauseOf(object) ?? currentReady(object))?.message,
  },
];

export function conditionPath(type: string, field: keyof Condition): string {
  return `.status.conditions[?(@.type=="${type}")].${field}`;
}

function currentReady(object: StoredObject): Condition | undefined {
  return conditionsOf(object).find(({ type, observedGeneration }) => {
    return type === "Ready" && observedGeneration === object.metadata.generation;
  });
}
