import { Blocked } from "../../../engine/blocked.ts";
import { fieldProblems } from "../../../model/admission/field-problems.ts";
import { storedKind } from "../../../model/cluster-api/stored-kinds.ts";
import { azureMachineSpec } from "../../../model/cluster-api/azure-machine.ts";
import { groupOf, type Manifest, type ObjectKey } from "../../../model/object.ts";
import { formatProblem, under, type Problem } from "../../../model/problem.ts";
import { sameId } from "../../../azure/client/resource-id.ts";
import { vmIdOf, type MachineInput } from "./plan/input.ts";
import { azureMachineRefusals } from "./refusals.ts";
import { armIdIn, type AzureMachineSpec } from "./spec.ts";

/** Linux's limit on a host name, and Azure's on a VM's. */
const MAX_NAME_LENGTH = 64;

/** An AzureMachine's spec. Throws Blocked, with the fields' paths, if Slipway cannot act on it. */
export function readAzureMachineSpec(object: Manifest): AzureMachineSpec {
  const spec = object["spec"] ?? {};
  refuse(fieldProblems(storedKind("AzureMachine"), { ...object, spec }));
  refuse(under(["spec"], azureMachineRefusals(spec).problems));
  const { name } = object.metadata;
  if (name.length > MAX_NAME_LENGTH) {
    const message = `has ${name.length} characters, and a VM's name may have ${MAX_NAME_LENGTH}; shorten the name of the Machine's owner`;
    refuse([{ path: ["metadata", "name"], message }]);
  }
  return azureMachineSpec.parse(spec);
}

/** Throws Blocked if the spec says that the machine is some other VM. */
export function requireOwnProviderId(input: MachineInput): void {
  const { providerID } = input.spec;
  if (!providerID || sameId(armIdIn(providerID), vmIdOf(input))) return;
  refuse([
    { path: ["spec", "providerID"], message: `names another VM than ${vmIdOf(input)}; remove it` },
  ]);
}

export function owningMachineKey({ metadata }: Manifest): ObjectKey | undefined {
  const group = "cluster.x-k8s.io";
  const owner = metadata.ownerReferences?.find(
    ({ kind, apiVersion }) => kind === "Machine" && groupOf(apiVersion) === group,
  );
  return owner && { group, kind: "Machine", namespace: metadata.namespace ?? "", name: owner.name };
}

function refuse(problems: Problem[]): void {
  if (problems.length > 0) throw new Blocked("InvalidSpec", problems.map(formatProblem).join("; "));
}
