export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  /** As in Cluster API, and only while False. Error means that retrying soon will not help. */
  severity?: "Info" | "Warning" | "Error";
  reason: string;
  message?: string;
  observedGeneration: number;
  lastTransitionTime: string;
}

export function conditionsOf(object: Record<string, unknown>): Condition[] {
  const status = object["status"] as { conditions?: unknown } | null | undefined;
  return Array.isArray(status?.conditions) ? (status.conditions as Condition[]) : [];
}

/** The API adds these for Helm and Flux. They only repeat what another condition says. */
export const KSTATUS_CONDITIONS: readonly string[] = ["Reconciling", "Stalled"];
