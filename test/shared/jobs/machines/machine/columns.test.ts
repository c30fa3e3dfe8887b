import { expect, test } from "vitest";
import { layoutOf } from "../../../../../shared/api/table.ts";
import { kinds } from "../../../../../shared/kinds.ts";
import { wholeCluster } from "../../../../support/machines.ts";

function columnsOf(name: string, version: string) {
  const kind = kinds.find((each) => each.kind === name)!;
  return layoutOf({ kind, version, namespace: "default" })(0).filter(({ priority }) => !priority);
}

test.each([
  ["Machine", "v1beta1", "NodeName, ProviderID, Phase"],
  ["Machine", "v1beta2", "Node Name, Failure domain, Ready, Available, Up-to-date, Phase"],
  ["MachineSet", "v1beta1", "Replicas, Ready, Available"],
  ["MachineSet", "v1beta2", "Desired, Current, Ready, Available, Up-to-date"],
  ["MachineDeployment", "v1beta1", "Replicas, Ready, Updated, Unavailable, Phase"],
  [
    "MachineDeployment",
    "v1beta2",
    "Available, Desired, Current, Ready, Available, Up-to-date, Phase",
  ],
])("a %s has Cluster API's columns in %s", (kind, version, own) => {
  const names = columnsOf(kind, version).map(({ name }) => name);
  expect(names.join(", ")).toBe(`Name, Cluster, ${own}, Version, Reason, Age`);
});

test("Replicas is the number wanted until Slipway makes the machines, and then the number made", () => {
  const column = columnsOf("MachineDeployment", "v1beta1").find(({ name }) => name === "Replicas")!;
  const { deployment } = wholeCluster({ workers: 5 });
  const valueWith = (finalizers: string[]) => {
    const origin = { uid: "1", generation: 1, resourceVersion: "1", creationTimestamp: "" };
    const metadata = { ...deployment.metadata, ...origin, finalizers };
    return column.value({ ...deployment, metadata, status: { replicas: 2 } });
  };
  expect([valueWith([]), valueWith(["slipway.dev/machines"])]).toEqual([5, 2]);
});
