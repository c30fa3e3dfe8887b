import { describe, expect, it } from "vitest";
import { clusterKind } from "../../../../shared/jobs/topology/cluster-kind.ts";
import { admitted } from "../../model/admitted.ts";
import { type Cluster } from "../../../../shared/model/cluster-api/cluster.ts";

const group = "infrastructure.cluster.x-k8s.io";
const target = { kind: "AzureCluster", name: "net" };
const topology = { class: "base", version: "v1.33.4" };

describe("a Cluster", () => {
  it.each([{ apiVersion: `${group}/v1beta1` }, { apiGroup: group }])(
    "owns the AzureCluster that it names by %j",
    (style) => {
      expect(
        admitted(clusterKind, { spec: { infrastructureRef: { ...target, ...style } } }),
      ).toMatchObject({
        warnings: [],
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
    [{ topology: { class: "a" } }, "spec.topology.version"],
    [{ clusterNetwork: { pods: { cidrBlocks: ["pods"] } } }, "pods.cidrBlocks[0]"],
    [{ clusterNetwork: { apiServerPort: 70_000 } }, "apiServerPort: must be a port"],
    [{ pause: true }, "spec.pause: unknown field"],
  ])("is refused with %j", (spec, expected) => {
    expect(admitted(clusterKind, { spec }).problems).toEqual([expect.stringContaining(expected)]);
  });

  it("watches its class and keeps it from being deleted", () => {
    expect(admitted(clusterKind, { spec: { topology } }).references).toEqual([
      {
        target: {
          group: "cluster.x-k8s.io",
          kind: "ClusterClass",
          namespace: "team",
          name: "base",
        },
        watches: true,
        protects: true,
      },
    ]);
  });

  it("watches its control plane without owning it", () => {
    const controlPlaneRef = { apiGroup: "example.com", kind: "Plane", name: "own" };
    expect(admitted(clusterKind, { spec: { controlPlaneRef } }).references).toEqual([
      {
        target: { group: "example.com", kind: "Plane", namespace: "team", name: "own" },
        watches: true,
      },
    ]);
  });

  it.each([
    [undefined, undefined],
    ["team", undefined],
    ["platform", expect.stringContaining('namespace "platform"')],
  ])("takes a privilege only for a class in another namespace: %s", (classNamespace, expected) => {
    const { object } = admitted(clusterKind, {
      spec: { topology: { ...topology, ...(classNamespace && { classNamespace }) } },
    });
    expect(clusterKind.privilege!(object as Cluster)).toEqual(expected);
  });

  it("warns about infrastructure of another kind", () => {
    const infrastructureRef = { apiGroup: group, kind: "DockerCluster", name: "net" };
    expect(admitted(clusterKind, { spec: { infrastructureRef } }).warnings).toContainEqual(
      expect.stringContaining("names a DockerCluster"),
    );
  });
});
