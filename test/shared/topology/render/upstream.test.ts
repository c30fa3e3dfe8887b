import { describe, expect, it, type TestContext } from "vitest";
import { readManifests } from "../../../../cli/manifests/read.ts";
import { admit } from "../../../../shared/api/admission.ts";
import { kinds } from "../../../../shared/kinds.ts";
import { classVersioning } from "../../../../shared/topology/schema/class.ts";
import { clusterVersioning } from "../../../../shared/topology/schema/cluster.ts";
import { referenceData } from "../../../support/reference-data.ts";
import { accepted } from "../schema/samples.ts";
import { machineSpec, rendered } from "./rendered.ts";

async function pair(context: TestContext, name: string) {
  const path = (file: string) => referenceData(context, "manifests", "clusters", file);
  const { entries, problems } = await readManifests({
    files: [path(`${name}-clusterclass.yaml`), path(`${name}-topology.yaml`)],
    envFiles: [path("example.env")],
    environment: {},
  });
  expect(problems).toEqual([]);
  const objects = entries.map(({ value }: any) => {
    const result = admit(kinds, {
      ...value,
      metadata: { namespace: "default", ...value.metadata },
    });
    if (!result.ok) throw new Error(JSON.stringify(result.problems));
    return result.object;
  });
  const templateOf = (ref: any) =>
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

  it.for(["capi-v1beta1", "capi-v1beta2"])(
    "%s: get their images and pod security",
    async (name, context) => {
      const { controlPlane, "md-0": workers } = rendered(await pair(context, name));
      const { clusterConfiguration, files } = controlPlane.object.spec.kubeadmConfigSpec;

      expect(controlPlane.object.spec).toMatchObject({ replicas: 3, version: "v1.33.4" });
      expect(clusterConfiguration).not.toHaveProperty("imageRepository");
      expect(files[0].content).toContain("apiVersion: pod-security.admission.config.k8s.io/v1\n");
      expect(files[0].content).toContain('enforce: "baseline"');
      for (const spec of [controlPlane, workers].map(machineSpec)) {
        expect((spec.backend?.docker ?? spec).customImage).toBe("kindest/node:v1.33.4");
      }
      expect(workers.object.spec.replicas).toBe(2);
      expect(workers.healthCheck.kind).toBe("MachineHealthCheck");
    },
  );

  it.for(["capz", "capz-ci"])(
    "%s: name each machine template's own secret",
    async (name, context) => {
      const { infrastructure, controlPlane, "md-0": workers } = rendered(await pair(context, name));
      const { files, initConfiguration } = controlPlane.object.spec.kubeadmConfigSpec;
      const [machine, bootstrap] = workers.templates;

      expect(infrastructure.spec).toMatchObject({
        location: "westeurope",
        identityRef: { name: "demo-identity" },
      });
      expect(files[0].contentFrom.secret.name).toBe(
        `${controlPlane.templates[0].metadata.name}-azure-json`,
      );
      expect(bootstrap.spec.template.spec.files[0].contentFrom.secret.name).toBe(
        `${machine.metadata.name}-azure-json`,
      );
      expect(initConfiguration.nodeRegistration.name).toBe('{{ ds.meta_data["local_hostname"] }}');
      expect([controlPlane, workers].map((part) => machineSpec(part).vmSize)).toEqual([
        "Standard_D2s_v3",
        "Standard_D4s_v3",
      ]);
    },
  );

  it("capz-ci: take tags and flags from their variables", async (context) => {
    const { infrastructure, controlPlane } = rendered(await pair(context, "capz-ci"));
    const { apiServer, controllerManager } =
      controlPlane.object.spec.kubeadmConfigSpec.clusterConfiguration;

    expect(infrastructure.spec.additionalTags).toEqual({
      buildProvenance: "example",
      creationTimestamp: "t20260101-000000",
      jobName: "example-job",
    });
    expect(controllerManager.extraArgs).toMatchObject({ v: "4", "cluster-name": "demo" });
    expect(apiServer.extraArgs ?? {}).not.toHaveProperty("feature-gates");
  });
});
