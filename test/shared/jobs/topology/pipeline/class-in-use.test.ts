import { expect, it } from "vitest";
import { pathOf } from "../../../../support/api-client.ts";
import { World } from "../../../../support/world.ts";
import { objectsIn } from "./cases.ts";
import { applied } from "./scenes.ts";

const objects = await objectsIn("new-default-blocks-old-cluster");
const { ClusterClass, Cluster } = objects;
const [worker] = ClusterClass.spec.workers.machineDeployments;
const withWorkers = (...machineDeployments: object[]) => ({
  spec: { workers: { machineDeployments } },
});
const checked = { ...worker, machineHealthCheck: { maxUnhealthy: 1 } };
const otherMachines = structuredClone(checked);
otherMachines.template.infrastructure.ref.kind = "DockerMachineTemplate";

it("the API refuses to take from a class what a Cluster uses, and nothing else", async () => {
  ClusterClass.spec.workers.machineDeployments = [checked, { ...worker, class: "unused" }];
  Cluster.spec.topology.workers.machineDeployments[0].machineHealthCheck = { enable: true };
  const world = await applied(new World(), ...Object.values(objects));
  const edit = (patch: object) => world.api.request("PATCH", pathOf(ClusterClass), patch);

  for (const [workerClass, cause] of [
    [{ ...checked, class: "renamed" }, 'class "w" cannot be removed'],
    [worker, "its health check cannot be removed"],
    [otherMachines, "to DockerMachineTemplate.infrastructure.cluster.x-k8s.io"],
  ]) {
    const { status, body } = await edit(withWorkers(workerClass));
    expect(status).toBe(422);
    expect(body.message).toContain(`${cause} while it is used by Cluster default/tern`);
  }
  expect((await edit(withWorkers(checked))).status).toBe(200);
});
