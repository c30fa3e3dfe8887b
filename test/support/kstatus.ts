/** What Helm and Flux make of a custom resource, by the rules of kubernetes-sigs/cli-utils. */
export function kstatus({ metadata, status = {} }) {
  if (metadata.deletionTimestamp) return "Terminating";
  const { observedGeneration = metadata.generation, conditions = [] } = status;
  if (typeof observedGeneration !== "number") return "Unknown";
  if (observedGeneration !== metadata.generation) return "InProgress";
  for (const { type, status: value } of conditions) {
    if (type === "Reconciling" && value === "True") return "InProgress";
    if (type === "Stalled" && value === "True") return "Failed";
  }
  const ready = conditions.find(({ type }) => type === "Ready");
  return !ready || ready.status === "True" ? "Current" : "InProgress";
}
