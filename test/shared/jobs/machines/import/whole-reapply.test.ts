import { expect, it } from "vitest";
import { OBSERVE_ONLY } from "../../../../../shared/model/annotations.ts";
import { MACHINES } from "../../../../../shared/model/cluster-api/enrolment.ts";
import { isUnconverted } from "../../../../../shared/model/import/versions.ts";
import type { StoredObject } from "../../../../../shared/model/object.ts";
import { MINUTE, SECOND } from "../../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { inV1beta1 } from "../../../../support/capz/kubeadm/v1beta1.ts";
import { planTakeOver, takeOver } from "../../../../support/capz/move-in.ts";
import { importedCluster } from "./scene.ts";

const IN_GIT = ["Cluster", "AzureCluster", "KubeadmControlPlane", "MachineDeployment"];

it("stays observed, and is then adopted, though its manifests replace the copies and Azure misses a VM", async () => {
  const { world, api, copy, copies, ...scene } = await importedCluster({});
  const replaceAll = async () => {
    for (const { metadata, ...content } of IN_GIT.map(copy)) {
      const manifest = { ...content, metadata: { name: metadata.name } };
      expect((await api.request("PUT", pathOf(manifest), manifest)).status).toBe(200);
    }
  };
  const before = scene.vms();

  await api.annotate(copy("Cluster"), { [MACHINES]: "true" });
  await replaceAll();
  expect((await api.get(copy("Cluster"))).metadata.annotations[MACHINES]).toBe("true");
  await expect(api.annotate(copy("Cluster"), { [OBSERVE_ONLY]: null })).rejects.toThrow(
    "slipway import --take-over",
  );
  await world.pass(MINUTE);
  expect(await scene.enrolled()).toEqual([]);
  expect(await api.condition(copy("AzureCluster"))).toMatchObject({ reason: "ObserveOnly" });

  world.clusters.addFault({ type: "unreachable" });
  expect((await planTakeOver(world, copies)).blockers).toMatchObject([{ reason: "Unreachable" }]);
  world.clusters.clearFaults();

  // Azure misses the worker's VM for a moment.
  const [, worker] = before;
  const fault = { kind: "error", method: "GET", times: "always" } as const;
  const path = `virtualMachines/${worker}`;
  world.azure.addFault({ ...fault, status: 404, code: "ResourceNotFound", path });
  await takeOver(world, copies);
  await replaceAll();
  await world.pass(3 * SECOND);
  world.azure.clearFaults();
  await world.until(() => api.isReady(copy("Cluster")), 15 * MINUTE);
  expect([scene.vms(), scene.azureWrites()]).toEqual([before, []]);
}, 60_000);

it("takes v1beta1 manifests over kubeadm copies in v1beta1 with no roll, and says why not v1beta2", async () => {
  const isWritten = (each: StoredObject) => isUnconverted(each) && each.kind !== "KubeadmConfig";
  const { world, api, copy, copies, source, ...scene } = await importedCluster({}, (objects) =>
    objects.flatMap((each) => (isWritten(each) ? inV1beta1([each]) : each)),
  );
  // A file has none of the empty blocks and defaults that the source serves.
  const fileOf = ({ apiVersion, kind, metadata: { name }, spec }: StoredObject) =>
    JSON.parse(JSON.stringify({ apiVersion, kind, metadata: { name }, spec }), (key, value) =>
      /^(format|imagePullPolicy)$/.test(key) || JSON.stringify(value) === "{}" ? undefined : value,
    );
  const files = inV1beta1(source.objects.filter(isWritten)).map(fileOf);
  const before = [scene.vms(), await scene.names("Machine"), []];
  await takeOver(world, copies);
  await world.until(() => api.isReady(copy("Cluster")), 15 * MINUTE);

  for (const file of files) expect((await api.applyAs("flux", file)).status).toBe(200);
  await api.apply(...files);
  const newer = fileOf(source.controlPlane);
  const cause = "spec: is stored with the fields of v1beta1 and is not converted";
  await expect(api.apply(newer)).rejects.toThrow(cause);
  expect((await api.applyAs("other", newer, { force: true })).body.message).toContain(cause);
  await world.pass(MINUTE);
  expect((await api.request("PUT", pathOf(newer), newer)).status).toBe(200);

  await world.pass(MINUTE);
  expect(await api.isReady(copy("KubeadmControlPlane"))).toBe(true);
  expect([scene.vms(), await scene.names("Machine"), scene.azureWrites()]).toEqual(before);
}, 60_000);
