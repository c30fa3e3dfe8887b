import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { pathOf } from "../../../../support/api-client.ts";
import { applied, kindsMade, named, provisioned, reconciledCondition, shape } from "./scenes.ts";

const controlPlane = named("KubeadmControlPlane");

function partsWith(config: object) {
  const parts = shape();
  Object.assign(parts.KubeadmControlPlaneTemplate.spec.template.spec.kubeadmConfigSpec, config);
  return parts;
}

it("renders a template too large for 256 KiB of annotations, and follows its edits", async () => {
  const files = [{ path: "/etc/bundle", content: randomBytes(300_000).toString("hex") }];
  const world = await provisioned(undefined, partsWith({ files, preKubeadmCommands: ["true"] }));
  expect(await reconciledCondition(world)).toMatchObject({ status: "True" });

  // As a provider or `kubectl replace` does, with the record that doubles the object's size.
  const live = await world.api.get(controlPlane);
  live.metadata.labels.theirs = "yes";
  expect((await world.api.request("PUT", pathOf(controlPlane), live)).status).toBe(200);

  await applied(world, partsWith({ files }).KubeadmControlPlaneTemplate);
  const { kubeadmConfigSpec } = (await world.api.get(controlPlane)).spec;
  expect(kubeadmConfigSpec.preKubeadmCommands).toBeUndefined();
  expect(kubeadmConfigSpec.files).toMatchObject([...files, { path: "/etc/kubernetes/azure.json" }]);
});

it("names an object that would not fit a table row, and makes nothing", async () => {
  const files = [{ path: "/etc/bundle", content: randomBytes(600_000).toString("base64") }];
  const world = await provisioned(undefined, partsWith({ files }));
  expect(await reconciledCondition(world)).toMatchObject({
    reason: "InvalidObject",
    message: expect.stringMatching(/KubeadmControlPlane default\/demo .* a table row holds/),
  });
  expect(await kindsMade(world)).toEqual([]);
});
