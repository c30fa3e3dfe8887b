import { describe, expect, it } from "vitest";
import { valueAt } from "../../../../../shared/model/json/json-values.ts";
import type { Manifest } from "../../../../../shared/model/object.ts";
import { clusterVersioning } from "../../../../../shared/model/cluster-api/cluster.ts";
import {
  BOOTSTRAP,
  classWith,
  clusterWith,
  deployments,
  MACHINE,
  PLANE,
  V1,
  V2,
  workerClass,
} from "../schema/samples.ts";
import { problemsOf, rendered } from "./rendered.ts";

const owned = { "cluster.x-k8s.io/cluster-name": "demo", "topology.cluster.x-k8s.io/owned": "" };
const identity = { ...owned, "topology.cluster.x-k8s.io/deployment-name": "a" };
const withWorker = (settings: object) =>
  classWith({ workers: { machineDeployments: [workerClass("linux-small", settings)] } });
const refTo = (type: object, copy?: Manifest) => ({
  ...type,
  name: copy?.metadata.name,
  namespace: "team",
});

describe("the infrastructure cluster", () => {
  it("has its template's spec and kind, and says where it came from", () => {
    expect(rendered({ specs: { network: { location: "westeurope" } } }).infrastructure).toEqual({
      apiVersion: "infrastructure.cluster.x-k8s.io/v1beta1",
      kind: "AzureCluster",
      metadata: {
        name: "demo",
        namespace: "team",
        labels: owned,
        annotations: {
          "cluster.x-k8s.io/cloned-from-name": "network",
          "cluster.x-k8s.io/cloned-from-groupkind":
            "AzureClusterTemplate.infrastructure.cluster.x-k8s.io",
        },
      },
      spec: { location: "westeurope" },
    });
  });
});

describe("the control plane", () => {
  const cluster = clusterWith({ controlPlane: { nodeDrainTimeout: "1m" } });

  it("takes replicas, version and machines from the topology, over the template's", () => {
    const {
      controlPlane: { object, templates },
    } = rendered({
      cluster,
      specs: { plane: { replicas: 1, version: "v1.0.0", own: true } },
    });
    expect(object.spec).toEqual({
      own: true,
      replicas: 3,
      version: "v1.33.4",
      machineTemplate: {
        metadata: { labels: owned },
        infrastructureRef: refTo(MACHINE, templates[0]),
        nodeDrainTimeout: "60s",
      },
    });
  });

  it("follows the v1beta2 contract where its template is of that version", () => {
    const clusterClass = classWith({
      controlPlane: { ref: { apiVersion: PLANE.apiVersion.replace("beta1", "beta2") } },
    });
    const {
      controlPlane: { object, templates },
    } = rendered({ cluster, clusterClass });
    expect(valueAt(object, "spec.machineTemplate.spec")).toEqual({
      infrastructureRef: {
        apiGroup: "infrastructure.cluster.x-k8s.io",
        kind: MACHINE.kind,
        name: templates[0]!.metadata.name,
      },
      deletion: { nodeDrainTimeoutSeconds: 60 },
    });
  });

  it("keeps its template's own settings where the topology has none", () => {
    const specs = { plane: { replicas: 1, machineTemplate: { nodeDrainTimeout: "5s" } } };
    const {
      controlPlane: { object },
    } = rendered({
      cluster: clusterWith({ controlPlane: null }),
      specs,
    });
    expect(object.spec).toMatchObject(specs.plane);
  });

  it("has no machines, and can have no health check, where the class has no machine template", () => {
    const clusterClass = classWith({ controlPlane: { machineInfrastructure: null } });
    const {
      controlPlane: { object, templates },
    } = rendered({ clusterClass });
    expect([object.spec, templates]).toEqual([{ replicas: 3, version: "v1.33.4" }, []]);

    const checked = clusterWith({ controlPlane: { machineHealthCheck: { maxUnhealthy: 1 } } });
    expect(problemsOf({ clusterClass, cluster: checked })).toEqual([
      expect.stringContaining("no machines to check"),
    ]);
  });

  it("is not rendered where the user supplied one", () => {
    expect(rendered({ input: { withControlPlane: false } }).controlPlane).toBeUndefined();
  });
});

describe("a MachineDeployment", () => {
  it("merges the class's settings and labels with the topology's, which cannot displace its identity", () => {
    const {
      a: { object, templates },
    } = rendered({
      clusterClass: withWorker({
        template: { metadata: { labels: { tier: "low", os: "linux" } } },
        failureDomain: "1",
        nodeDrainTimeout: "5s",
        strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 2 } },
      }),
      cluster: clusterWith(
        deployments({
          replicas: 0,
          failureDomain: "2",
          strategy: { type: "OnDelete" },
          metadata: {
            labels: { tier: "high", "cluster.x-k8s.io/cluster-name": "other" },
            annotations: { "topology.cluster.x-k8s.io/defer-upgrade": "" },
          },
        }),
      ),
    });
    const labels = { ...identity, tier: "high", os: "linux" };
    expect(object).toEqual({
      apiVersion: V1,
      kind: "MachineDeployment",
      metadata: { name: "demo-a", namespace: "team", labels },
      spec: {
        clusterName: "demo",
        replicas: 0,
        selector: { matchLabels: identity },
        strategy: { type: "OnDelete" },
        template: {
          metadata: { labels },
          spec: {
            clusterName: "demo",
            version: "v1.33.4",
            failureDomain: "2",
            nodeDrainTimeout: "5s",
            infrastructureRef: refTo(MACHINE, templates[0]),
            bootstrap: { configRef: refTo(BOOTSTRAP, templates[1]) },
          },
        },
      },
    });
  });

  it("is in its Cluster's API version, and leaves omitted replicas to an autoscaler", () => {
    const {
      a: { object },
    } = rendered({ cluster: clusterVersioning.convert(clusterWith(), "v1beta2") });
    expect(object.apiVersion).toBe(V2);
    expect(object.spec).not.toHaveProperty("replicas");
    expect(valueAt(object, "spec.template.spec.infrastructureRef")).toEqual({
      apiGroup: "infrastructure.cluster.x-k8s.io",
      kind: MACHINE.kind,
      name: expect.stringMatching(/^demo-a-infra-/),
    });
  });

  it.each([
    [{}, { maxUnhealthy: 1 }],
    [{ machineHealthCheck: { enable: true } }, { maxUnhealthy: 1 }],
    [{ machineHealthCheck: { nodeStartupTimeout: "1m" } }, { nodeStartupTimeout: "60s" }],
    [{ machineHealthCheck: { enable: false } }, undefined],
  ])("with %j has the health check %j", (entry, rules) => {
    const {
      a: { healthCheck },
    } = rendered({
      clusterClass: withWorker({ machineHealthCheck: { maxUnhealthy: 1 } }),
      cluster: clusterWith(deployments(entry)),
    });
    const { "cluster.x-k8s.io/cluster-name": clusterName, ...matchLabels } = identity;
    expect(healthCheck?.spec).toEqual(
      rules && { clusterName, selector: { matchLabels }, ...rules },
    );
  });

  it.each([
    [
      { class: "gpu" },
      'machineDeployments[0].class: there is no deployment class "gpu"; the class has "linux-small"',
    ],
    [
      { machineHealthCheck: { enable: true } },
      "machineDeployments[0] turns on a health check, but neither",
    ],
  ])("is refused with %j", (entry, expected) => {
    expect(problemsOf({ cluster: clusterWith(deployments(entry)) })).toEqual([
      expect.stringContaining(expected),
    ]);
  });
});
