import { azureMachineSpec } from "../../../model/cluster-api/azure-machine.ts";
import type { Findings } from "../../../model/kind-definition.ts";
import type { Problem } from "../../../model/problem.ts";
import { diskProblems, securityProblems } from "./refusals/disks.ts";
import { identityProblems, identityWarnings } from "./refusals/identity.ts";
import { imageProblems } from "./refusals/image.ts";
import { extensionProblems, networkProblems, otherProblems } from "./refusals/vm.ts";

/**
 * What Slipway cannot act on in an AzureMachine's spec, or in a template's. The paths start inside
 * the spec. A spec that breaks the schema has no findings here, since `fieldProblems` names those.
 */
export function azureMachineRefusals(given: unknown, { isTemplate = false } = {}): Findings {
  const { data: spec } = azureMachineSpec.safeParse(given);
  if (!spec) return { problems: [], warnings: [] };
  const problems: Problem[] = [
    ...imageProblems(spec),
    ...diskProblems(spec),
    ...securityProblems(spec),
    ...networkProblems(spec),
    ...identityProblems(spec, isTemplate),
    ...extensionProblems(spec),
    ...otherProblems(spec, isTemplate),
  ];
  return { problems, warnings: [...identityWarnings(spec)] };
}
