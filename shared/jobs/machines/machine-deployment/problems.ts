import { machineDeploymentVersioning } from "../../../model/cluster-api/deployment-conversion.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import type { Manifest } from "../../../model/object.ts";
import type { Problem } from "../../../model/problem.ts";
import { groupProblems } from "../machine-set/problems.ts";
import { shapeProblems } from "../machine/problems.ts";
import { readDeployment } from "./model.ts";

const NO_ROLLOUT =
  "has no effect, since Slipway does not roll machines yet; a changed template applies to new Machines";
const NO_REPAIRS = "has no effect, since Slipway does not repair machines yet";

/** In the spellings of both versions. */
const WITHOUT_EFFECT = {
  "strategy.rollingUpdate.maxSurge": NO_ROLLOUT,
  "rollout.strategy.rollingUpdate.maxSurge": NO_ROLLOUT,
  "strategy.remediation.maxInFlight": NO_REPAIRS,
  "remediation.maxInFlight": NO_REPAIRS,
  progressDeadlineSeconds: "has no effect, as in Cluster API",
};

/** All that keeps Slipway from acting on a MachineDeployment. `previous` is the object that it replaces. */
export function machineDeploymentProblems(deployment: Manifest, previous?: Manifest): Problem[] {
  const faults = shapeProblems(deployment, machineDeploymentVersioning);
  if (faults.length > 0) return faults;
  return groupProblems(deployment, readDeployment(deployment), previous);
}

/** Fields that stock manifests and classes set, and that are therefore not refused. */
export function machineDeploymentWarnings({ spec }: Manifest): Problem[] {
  return Object.entries(WITHOUT_EFFECT)
    .filter(([field]) => valueAt(spec, field) !== undefined)
    .map(([field, message]) => ({ path: ["spec", ...field.split(".")], message }));
}
