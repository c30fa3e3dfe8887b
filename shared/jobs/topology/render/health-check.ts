import { asStored } from "../../../model/json/json-values.ts";
import type { JsonObject } from "../../../model/json/merge-patch.ts";
import type { Manifest } from "../../../model/object.ts";
import { formatPath } from "../../../model/problem.ts";
import { TOPOLOGY_OWNED } from "../../../model/cluster-api/labels.ts";
import type { Located, MachineSettings } from "../model.ts";
import { CONTROL_PLANE_MOVES } from "../../../model/cluster-api/topology-settings.ts";
import { versionOf } from "../../../model/cluster-api/conversion.ts";
import { RenderFailure } from "./failure.ts";
import { ownedBy } from "./object-meta.ts";
import { mapAt, convertSettings, unlessEmpty } from "./settings.ts";

interface HealthCheckTarget {
  /** The name of the control plane or MachineDeployment. */
  name: string;
  /** The labels that tell its machines from the cluster's others. */
  labels: Record<string, string>;
  ofClass: MachineSettings;
  entry: Located & { settings: MachineSettings };
}

/** A topology's health check replaces the class's as a whole, and can turn it off. */
export function renderHealthCheck(
  cluster: Manifest,
  target: HealthCheckTarget,
): Manifest | undefined {
  const { name, labels, ofClass, entry } = target;
  const { enabled } = mapAt(entry.settings, "healthCheck");
  const healthCheck = healthCheckRules(entry.settings) ?? healthCheckRules(ofClass);
  if (enabled === true && !healthCheck) {
    throw new RenderFailure(
      "InvalidClass",
      `${formatPath(entry.path)} turns on a health check, but neither it nor the class defines one`,
    );
  }
  if (enabled === false || !healthCheck) return undefined;

  const version = versionOf(cluster);
  const converted = convertSettings(version, CONTROL_PLANE_MOVES, { healthCheck });
  return asStored({
    apiVersion: cluster.apiVersion,
    kind: "MachineHealthCheck",
    metadata: { name, namespace: cluster.metadata.namespace, ...ownedBy(cluster.metadata.name) },
    spec: {
      clusterName: cluster.metadata.name,
      selector: { matchLabels: { [TOPOLOGY_OWNED]: "", ...labels } },
      ...mapAt(converted, version === "v1beta1" ? "machineHealthCheck" : "healthCheck"),
    },
  });
}

/** Without `maxInFlight`, which is written beside them but belongs to the MachineDeployment. */
export function healthCheckRules(settings: MachineSettings): JsonObject | undefined {
  const { triggerIf, templateRef } = mapAt(settings, "healthCheck", "remediation");
  return unlessEmpty({
    checks: unlessEmpty(mapAt(settings, "healthCheck", "checks")),
    remediation: unlessEmpty({ triggerIf, templateRef }),
  });
}
