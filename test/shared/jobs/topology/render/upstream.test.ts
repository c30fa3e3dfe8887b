import { describe, expect, it, type TestContext } from "vitest";
import { readManifests } from "../../../../../cli/manifests/read.ts";
import { admit } from "../../../../../shared/model/admission/admit.ts";
import { kinds } from "../../../../../shared/kinds.ts";
import { valueAt } from "../../../../../shared/model/json/json-values.ts";
import type { TemplateRef } from "../../../../../shared/jobs/topology/model.ts";
import { classVersioning } from "../../../../../shared/jobs/topology/schema/class.ts";
import { clusterVersioning } from "../../../../../shared/model/cluster-api/cluster.ts";
import { referenceData } from "../../../../support/reference-data.ts";
import { accepted } from "../schema/samples.ts";
import { copyNames, machineSpec, rendered } from "./rendered.ts";

const KUBEADM = "spec.kubeadmConfigSpec";

async function pair(context: TestContext, name: string) {
  const path = (file: string) => referenceData(context, "manifests", "clusters", file);
  const { entries, problems } = await readManifests({
    files: [path(`${name}-clusterclass.yaml`), path(`${name}-topology.yaml`)],
    envFiles: [path("example.env")],
    environment: {},
  });
  expect(problems).toEqual([]);
  const objects = entries.map(({ value }) => {
    const result = admit(kinds, {
      ...value,
      metadata: { namespace: "default", ...(value.metadata as object) },
    });
    if (!result.ok) throw new Error(JSON.stringify(result.problems));
    return result.object;
  });
  const templateOf = (ref: TemplateRef) =>
    objects.find(({ kind, metadata }) => kind === ref.kind && metadata.name === ref.name);
  const [clusterClass, cluster] = ["ClusterClass", "Cluster"].map((wanted) =>
    objects.find(({ kind }) => kind === wanted)!,
  );
  return { clusterClass: clusterClass!, cluster: cluster!, input: { templateOf } };
}

describe("an upstream class and topology, unedited,", () => {
  it.for(["capi-v1beta1", "capi-v1beta2", "capz", "capz-ci"])(
    "%s: lose nothing in the other version, and render the same",
    async (name, context) => {
      const setting = await pair(context, name);
      const [own, other] =
        name === "capi-v1beta2" ? ["v1beta2", "v1beta1"] : ["v1beta1", "v1beta2"];
      const clusterClass = accepted(classVersioning.convert(setting.clusterClass, other));
      const cluster = accepted(clusterVersioning.convert(setting.cluster, other));

      expect(classVersioning.convert(clusterClass, own)).toEqual(setting.clusterClass);
      expect(clusterVersioning.convert(cluster, own)).toEqual(setting.cluster);
      expect(rendered({ ...setting, clusterClass })).toEqual(rendered(setting));
    },
  );

  it.for([
    ["capi-v1beta1", "customImage"],
    ["capi-v1beta2", "backend.docker.customImage"],
  ] as const)("%s: get their images and pod security", async ([name, image], context) => {
    const { controlPlane, a: workers } = rendered(await pair(context, name));
    const kubeadm = valueAt(controlPlane.object, KUBEADM);

    expect(controlPlane.object.spec).toMatchObject({ replicas: 3, version: "v1.33.4" });
    expect(kubeadm).not.toHaveProperty("clusterConfiguration.imageRepository");
    expect(kubeadm).toHaveProperty(
      "files.0.content",
      expect.stringMatching(/pod-security.admission.config.k8s.io\/v1\n.*enforce: "baseline"/s),
    );
    for (const part of [controlPlane, workers]) {
      expect(machineSpec(part)).toHaveProperty(image, "kindest/node:v1.33.4");
    }
    expect(workers.object).toHaveProperty("spec.replicas", 2);
    expect(workers.healthCheck).toHaveProperty("kind", "MachineHealthCheck");
  });

  it.for(["capz", "capz-ci"])(
    "%s: name each machine template's own secret",
    async (name, context) => {
      const { infrastructure, controlPlane, a: workers } = rendered(await pair(context, name));
      const kubeadm = valueAt(controlPlane.object, KUBEADM);
      const secret = "files.0.contentFrom.secret.name";

      expect(infrastructure.spec).toMatchObject({
        location: "westeurope",
        identityRef: { name: "demo-identity" },
      });
      expect(kubeadm).toHaveProperty(secret, `${copyNames(controlPlane)[0]}-azure-json`);
      expect(workers.templates[1]).toHaveProperty(
        `spec.template.spec.${secret}`,
        `${copyNames(workers)[0]}-azure-json`,
      );
      expect(kubeadm).toHaveProperty(
        "initConfiguration.nodeRegistration.name",
        '{{ ds.meta_data["local_hostname"] }}',
      );
      expect([controlPlane, workers].map(machineSpec)).toMatchObject([
        { vmSize: "Standard_D2s_v3" },
        { vmSize: "Standard_D4s_v3" },
      ]);
    },
  );

  it("capz-ci: take tags and flags from their variables", async (context) => {
    const { infrastructure, controlPlane } = rendered(await pair(context, "capz-ci"));
    const components = valueAt(controlPlane.object, `${KUBEADM}.clusterConfiguration`);

    expect(infrastructure).toHaveProperty("spec.additionalTags", {
      buildProvenance: "example",
      creationTimestamp: "t20260101-000000",
      jobName: "example-job",
    });
    expect(valueAt(components, "controllerManager.extraArgs")).toMatchObject({
      v: "4",
      "cluster-name": "demo",
    });
    expect(components).not.toHaveProperty("apiServer.extraArgs.feature-gates");
  });
});
