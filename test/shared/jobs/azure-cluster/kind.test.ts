import { describe, expect, it } from "vitest";
import { admit } from "../../../../shared/model/admission/admit.ts";
import { azureClusterKind } from "../../../../shared/jobs/azure-cluster/kind.ts";
import { formatPath } from "../../../../shared/model/problem.ts";
import { defaulted, metadata, node, required, subnets } from "./clusters.ts";

const head = {
  apiVersion: "infrastructure.cluster.x-k8s.io/v1beta1",
  kind: "AzureCluster",
  metadata,
};

describe("the AzureCluster kind", () => {
  it.each([
    [undefined, "team"],
    ["platform", "platform"],
  ])("refers to its Namespace, and to an identity in namespace %s", (namespace, expected) => {
    const spec = defaulted({ identityRef: { name: "identity", namespace } });
    expect(azureClusterKind.references?.({ ...head, spec })).toEqual([
      {
        target: {
          group: "infrastructure.cluster.x-k8s.io",
          kind: "AzureClusterIdentity",
          namespace: expected,
          name: "identity",
        },
        watches: true,
        protects: true,
      },
      {
        target: { group: "", kind: "Namespace", namespace: "", name: "team" },
        watches: true,
        protects: true,
      },
    ]);
  });

  it("reports a misspelt field together with an overlap", () => {
    const spec = {
      ...required,
      resourceGrop: "a",
      ...subnets(node("a", { cidrBlocks: ["10.0.1.0/24"] })),
    };
    const result = admit([azureClusterKind], { ...head, spec });
    expect(!result.ok && result.problems.map(({ path }) => formatPath(path))).toEqual([
      "spec.resourceGrop",
      "spec.networkSpec.subnets[0].cidrBlocks[0]",
    ]);
  });
});
