import { ApiError, type ApiReply } from "./http.ts";
import { isReady, type KubeObject, textAt, valueAt } from "./object.ts";
import { BUDGETS, PODS } from "./resources.ts";
import { meetsAll, requirementsOf } from "./selectors.ts";
import type { Store } from "./store.ts";
import { type Call, read, remove } from "./verbs.ts";

interface BudgetStatus {
  expectedPods: number;
  currentHealthy: number;
  desiredHealthy: number;
  disruptionsAllowed: number;
}

export function evict(call: Call, eviction: unknown): ApiReply {
  const pod = read(call);
  const isExempt = textAt(pod, "status.phase") !== "Running" || pod.metadata.deletionTimestamp;
  const budgets = isExempt ? [] : call.store.list(BUDGETS, call.namespace);
  for (const budget of budgets.filter((each) => covers(each, pod))) {
    const { currentHealthy, desiredHealthy, disruptionsAllowed } = budgetStatus(call.store, budget);
    const alwaysAllows = textAt(budget, "spec.unhealthyPodEvictionPolicy") === "AlwaysAllow";
    const mayGo = isReady(pod)
      ? disruptionsAllowed > 0
      : alwaysAllows || currentHealthy >= desiredHealthy;
    if (mayGo) continue;
    const message = `The disruption budget ${budget.metadata.name} needs ${desiredHealthy} healthy pods and has ${currentHealthy} currently`;
    throw new ApiError(
      "TooManyRequests",
      "Cannot evict pod as it would violate the pod's disruption budget.",
      {
        causes: [{ reason: "DisruptionBudget", message }],
      },
    );
  }
  remove(call, valueAt(eviction, "deleteOptions"));
  return { status: 201, body: { kind: "Status", apiVersion: "v1", status: "Success", code: 201 } };
}

/** No controller replaces pods here, so the pods that a budget selects are all that it expects. */
export function budgetStatus(store: Store, budget: KubeObject): BudgetStatus {
  const pods = store.list(PODS, budget.metadata.namespace).filter((pod) => covers(budget, pod));
  const expectedPods = pods.length;
  const count = (text: string): number =>
    text.endsWith("%") ? Math.ceil((parseInt(text) * expectedPods) / 100) : Number(text);
  const maxUnavailable = textAt(budget, "spec.maxUnavailable");
  const desiredHealthy = maxUnavailable
    ? Math.max(0, expectedPods - count(maxUnavailable))
    : count(textAt(budget, "spec.minAvailable"));
  const currentHealthy = pods.filter(
    (pod) => isReady(pod) && !pod.metadata.deletionTimestamp,
  ).length;
  const disruptionsAllowed = Math.max(0, currentHealthy - desiredHealthy);
  return { expectedPods, currentHealthy, desiredHealthy, disruptionsAllowed };
}

function covers(budget: KubeObject, pod: KubeObject): boolean {
  const selector = valueAt(budget, "spec.selector");
  return Boolean(selector) && meetsAll(requirementsOf(selector), pod.metadata.labels);
}
