import { valueAt } from "../../shared/model/json/json-values.ts";
import { groupOf } from "../../shared/model/object.ts";
import { isWorkloadKind } from "../../shared/model/workload-kinds.ts";
import { ARGO_GROUP } from "../../shared/jobs/rollout/target.ts";
import { ListedError } from "../errors.ts";
import { formatDiagnostic } from "../manifests/diagnostic.ts";
import type { Entry, ParsedFiles } from "../manifests/entries.ts";
import { textAt } from "../render/fields.ts";
import type { Terminal } from "../terminal.ts";

export type Purpose = "apply" | "delete";

const ADVICE: Record<Purpose, string> = {
  apply:
    "Put such objects in a file of their own, without Slipway's objects, " +
    'and run "oc apply -n NAMESPACE -f FILE" against the workload cluster.',
  delete: 'Remove such objects with "oc delete -n NAMESPACE KIND NAME" against that cluster.',
};

/**
 * Argo's manifests come with the Services and Routes that they steer, so those are named and
 * skipped. In files without Argo's kinds, they suggest that the wrong server is in use.
 */
export function withoutWorkloadObjects(
  parsed: ParsedFiles,
  purpose: Purpose,
  terminal: Terminal,
): ParsedFiles {
  const lines = parsed.entries.filter(belongsInWorkloadCluster).map(noticeOf);
  if (lines.length === 0) return parsed;

  const entries = parsed.entries.filter((entry) => !belongsInWorkloadCluster(entry));
  const count = lines.length === 1 ? "1 object" : `${lines.length} objects`;
  if (!entries.some(({ value }) => groupOf(textAt(value, "apiVersion")) === ARGO_GROUP)) {
    const nothing = `Nothing was ${purpose === "apply" ? "stored" : "deleted"}.`;
    throw new ListedError(
      `found ${count} that Slipway cannot hold. ${ADVICE[purpose]} ${nothing}`,
      [...parsed.problems.map(formatDiagnostic), ...lines],
    );
  }
  for (const line of lines) terminal.note(line);
  terminal.warn(`skipping ${count} for the workload cluster. ${ADVICE[purpose]}`);
  return { ...parsed, entries };
}

function belongsInWorkloadCluster({ value }: Entry): boolean {
  const apiVersion = textAt(value, "apiVersion");
  const kind = textAt(value, "kind");
  const isSecret = apiVersion === "v1" && kind === "Secret";
  return isWorkloadKind(apiVersion, kind) || (isSecret && asksForToken(value));
}

/** Only the cluster that has the ServiceAccount can fill such a Secret in. */
function asksForToken(secret: unknown): boolean {
  const isEmpty = !valueAt(secret, "data") && !valueAt(secret, "stringData");
  return isEmpty && textAt(secret, "type") === "kubernetes.io/service-account-token";
}

function noticeOf(entry: Entry): string {
  const name = `${textAt(entry.value, "kind")} ${textAt(entry.value, "metadata.name")}`.trim();
  const message =
    textAt(entry.value, "spec.scaleTargetRef.kind") === "Rollout"
      ? `${name} cannot scale a Rollout that Slipway holds, from any cluster; use "kubectl scale" against Slipway`
      : `${name} belongs in the workload cluster, not in Slipway`;
  return formatDiagnostic({ ...entry.place({ path: ["kind"], message }), path: [] });
}
