import { type KubeObject, listAt, valueAt } from "../api/object.ts";
import { meetsAll, type Requirement, requirementsOf } from "../api/selectors.ts";
import type { Taint } from "../vm/kubeadm-schema.ts";

type Toleration = Partial<Taint> & { operator?: string };

const REQUIRED_TERMS =
  "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

/** Whether a Node's labels and taints let a pod onto it. Resources are not counted. */
export function fitsOn(podSpec: unknown, node: KubeObject): boolean {
  const { labels } = node.metadata;
  const terms = listAt(podSpec, REQUIRED_TERMS).map((term) =>
    listAt<Requirement>(term, "matchExpressions"),
  );
  const tolerations = listAt<Toleration>(podSpec, "tolerations");
  return (
    meetsAll(requirementsOf({ matchLabels: valueAt(podSpec, "nodeSelector") }), labels) &&
    (terms.length === 0 || terms.some((term) => meetsAll(term, labels))) &&
    listAt<Taint>(node, "spec.taints")
      .filter(({ effect }) => effect !== "PreferNoSchedule")
      .every((taint) => tolerations.some((toleration) => tolerates(toleration, taint)))
  );
}

function tolerates({ key, operator, value = "", effect }: Toleration, taint: Taint): boolean {
  if (effect && effect !== taint.effect) return false;
  if (operator === "Exists") return !key || key === taint.key;
  return key === taint.key && value === (taint.value ?? "");
}
