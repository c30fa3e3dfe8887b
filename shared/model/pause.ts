import { PAUSED } from "./cluster-api/labels.ts";
import { conditionsOf, type Condition } from "./condition.ts";
import { describeKey, groupOf, keyOf, type Manifest, type StoredObject } from "./object.ts";

/** Set while Slipway leaves the object alone: it is paused, or managed by something else. */
export function pauseOf(object: StoredObject): Condition | undefined {
  // Argo's condition of this name means that a release waits at a step, and Slipway is still at work.
  if (groupOf(object.apiVersion) === "argoproj.io") return undefined;
  return conditionsOf(object).find(
    ({ type, status, observedGeneration }) =>
      type === "Paused" && status === "True" && observedGeneration === object.metadata.generation,
  );
}

/** Whether one of Cluster API's objects is told to pause, even if no run has reported that yet. */
export function asksForPause(object: Manifest): boolean {
  if (!groupOf(object.apiVersion).endsWith("cluster.x-k8s.io")) return false;
  const isAnnotated = object.metadata.annotations?.[PAUSED] !== undefined;
  const spec = object["spec"] as { paused?: unknown } | undefined;
  return isAnnotated || (object.kind === "Cluster" && spec?.paused === true);
}

/**
 * A copy to show, which reports the pause of the object or of its Cluster. A pause wakes no idle
 * machine object, so the stored conditions of most never mention it.
 */
export function withPauseShown(object: StoredObject, cluster?: Manifest): StoredObject {
  const paused = [object, cluster].find((each) => each && asksForPause(each));
  if (!paused || pauseOf(object)) return object;
  const pause: Condition = {
    type: "Paused",
    status: "True",
    reason: "Paused",
    message: `${describeKey(keyOf(paused))} is paused`,
    observedGeneration: object.metadata.generation,
    lastTransitionTime: "",
  };
  const conditions = [...conditionsOf(object).filter(({ type }) => type !== "Paused"), pause];
  return { ...object, status: { ...(object["status"] as object | undefined), conditions } };
}
