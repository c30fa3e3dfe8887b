import { withPrefix } from "../../../model/cluster-api/kubernetes-version.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import type { Manifest } from "../../../model/object.ts";
import type { Problem } from "../../../model/problem.ts";

/**
 * Slipway replaces no machines for a new version, and a topology's version can never be lowered.
 * Such an edit would leave the cluster unable to replace a control-plane Machine, with no way back.
 */
export function liveVersionProblems(cluster: Manifest, previous: Manifest | undefined): Problem[] {
  if (!previous || !valueAt(previous, "status.controlPlane.replicas")) return [];
  if (lacksFirstImage(previous)) return [];
  const [running, wanted] = [previous, cluster].map((each) =>
    textAt(each, "spec.topology.version"),
  );
  if (!running || !wanted || withPrefix(running) === withPrefix(wanted)) return [];
  const message = `must stay ${running}, because Slipway cannot upgrade the machines that it has made`;
  return [{ path: ["spec", "topology", "version"], message }];
}

/** Such a cluster has never run, and another version is the remedy. */
function lacksFirstImage(cluster: Manifest): boolean {
  if (valueAt(cluster, "status.initialization.controlPlaneInitialized") === true) return false;
  return conditionsOf(cluster).some(
    ({ type, reason }) => type === "ControlPlaneReady" && reason.endsWith("ImageNotFound"),
  );
}
