import type { PlannedResource } from "../../../../azure/reconcile/plan.ts";
import { vmExtension } from "../../../../azure/types/virtual-machine.ts";
import { Blocked } from "../../../../engine/blocked.ts";
import type { AzureMachineSpec } from "../spec.ts";
import { vmIdOf, type PlanInput } from "./input.ts";

export const BOOTSTRAP_EXTENSION = "CAPZ.Linux.Bootstrapping";

const SUCCESS_FILE = "/run/cluster-api/bootstrap-success.complete";
const WAIT_FIVE_MINUTES = `timeout 300 sh -c 'until test -f ${SUCCESS_FILE}; do sleep 5; done'`;

type Extension = NonNullable<AzureMachineSpec["vmExtensions"]>[number];

export function planExtensions(input: PlanInput): PlannedResource[] {
  const vm = vmIdOf(input);
  const extensions = [...(input.spec.vmExtensions ?? []), ...bootstrapExtension(input)];
  return extensions.map(({ name, publisher, version, settings, protectedSettings }) => ({
    type: vmExtension,
    id: `${vm}/extensions/${name}`,
    prerequisites: [vm],
    desired: {
      location: input.network.location,
      properties: {
        publisher,
        type: name,
        typeHandlerVersion: version,
        settings,
        protectedSettings,
      },
    },
  }));
}

/** As in CAPZ, it is installed only when asked for. */
export function hasBootstrapExtension(spec: AzureMachineSpec): boolean {
  return spec.disableVMBootstrapExtension === false;
}

/** It fails unless kubeadm succeeds. */
function bootstrapExtension({ spec, network, size }: PlanInput): Extension[] {
  if (!hasBootstrapExtension(spec)) return [];
  if (network.azureEnvironment !== "AzurePublicCloud") {
    const message = `spec.disableVMBootstrapExtension: the extension is not published in ${network.azureEnvironment}; remove the field`;
    throw new Blocked("InvalidSpec", message);
  }
  return [
    {
      name: BOOTSTRAP_EXTENSION,
      publisher: "Microsoft.Azure.ContainerUpstream",
      version: size?.isArm ? "1.1" : "1.0",
      protectedSettings: { commandToExecute: WAIT_FIVE_MINUTES },
    },
  ];
}
