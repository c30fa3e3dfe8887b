import { textAt, valueAt } from "../json/json-values.ts";
import type { StoredObject } from "../object.ts";
import { copyMachineObject } from "./machine-copies.ts";
import { machineObstacles } from "./machine-obstacles.ts";
import { allOfKind, labelOf } from "./machine-sources.ts";
import { unfinishedMachineWork } from "./machine-work.ts";
import type { ImportRules } from "./rules.ts";

export const machineRules: ImportRules = {
  copy: copyMachineObject,
  obstacles: machineObstacles,
  unsettled: unfinishedMachineWork,
  notes: (source) =>
    allOfKind(source, "AzureMachineTemplate")
      .filter(hasDefaultRole)
      .map(
        (template) =>
          `new VMs from ${labelOf(template)} get Contributor on the cluster's resource group, where CAPZ gave it on the subscription; set systemAssignedIdentityRole.scope for more`,
      ),
};

function hasDefaultRole(template: StoredObject): boolean {
  const spec = valueAt(template, "spec.template.spec");
  return (
    textAt(spec, "identity") === "SystemAssigned" &&
    !textAt(spec, "systemAssignedIdentityRole.scope")
  );
}
