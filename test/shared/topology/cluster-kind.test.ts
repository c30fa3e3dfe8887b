import { describe, expect, it } from "vitest";
import { clusterKind } from "../../../shared/topology/cluster-kind.ts";
import { admitted } from "../objects/admitted.ts";

const group = "infrastructure.cluster.x-k8s.io";
const target = { kind: "AzureCluster", name: "net" };

describe("a Cluster", () => {
  it.each([{ apiVersion: `${group}/v1beta1` }, { apiGroup: group }])(
    "owns the AzureCluster that it names by %j",
    (style) => {
      expect(
        admitted(clusterKind, { spec: { infrastructureRef: { ...target, ...style } } }),
      ).toMatchObject({
        warnings: [expect.stringContaining("no machines")],
        references: [
          {
            target: { ...target, group, namespace: "team" },
            informs: true,
            watches: true,
            owns: true,
          },
        ],
      });
    },
  );

  it.each([
    [
      { infrastructureRef: { ...target, apiGroup: group, namespace: "other" } },
      "infrastructureRef.namespace",
    ],
    [{ infrastructureRef: target }, "needs the target's apiVersion"],
    [{ topology: { class: "a" } }, "spec.topology: clusters from a ClusterClass are not supported"],
    [{ clusterNetwork: { pods: { cidrBlocks: ["pods"] } } }, "pods.cidrBlocks[0]"],
    [{ clusterNetwork: { apiServerPort: 70_000 } }, "apiServerPort: must be a port"],
    [{ pause: true }, "spec.pause: unknown field"],
  ])("is refused with %j", (spec, expected) => {
    expect(admitted(clusterKind, { spec }).problems).toEqual([expect.stringContaining(expected)]);
  });

  it("warns about infrastructure of another kind", () => {
    const infrastructureRef = { apiGroup: group, kind: "DockerCluster", name: "net" };
    expect(admitted(clusterKind, { spec: { infrastructureRef } }).warnings).toContainEqual(
      expect.stringContaining("names a DockerCluster"),
    );
  });
});
