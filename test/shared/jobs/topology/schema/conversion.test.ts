import { describe, expect, it } from "vitest";
import { classVersioning } from "../../../../../shared/jobs/topology/schema/class.ts";
import { clusterVersioning } from "../../../../../shared/model/cluster-api/cluster.ts";
import { secondsIn } from "../../../../../shared/model/cluster-api/fields.ts";
import { machineDeploymentVersioning } from "../../../../../shared/model/cluster-api/deployment-conversion.ts";
import {
  accepted,
  admission,
  BOOTSTRAP,
  classWith,
  clusterWith,
  deployments,
  MACHINE,
  NETWORK,
  PLANE,
  V2,
  variable,
  workerClass,
} from "./samples.ts";

const repair = { apiVersion: "example.com/v1", kind: "RebootTemplate", name: "reboot" };
const metadata = { labels: { tier: "gold" } };
const naming = { template: "{{ .cluster.name }}-{{ .random }}" };

const older = {
  nodeDrainTimeout: "300s",
  nodeVolumeDetachTimeout: "0s",
  nodeDeletionTimeout: "10s",
  readinessGates: [{ conditionType: "Warm" }],
  machineHealthCheck: {
    nodeStartupTimeout: "600s",
    unhealthyConditions: [{ type: "Ready", status: "False", timeout: "30s" }],
    unhealthyMachineConditions: [{ type: "Up", status: "Unknown", timeout: "60s" }],
    maxUnhealthy: "40%",
    unhealthyRange: "[1-3]",
    remediationTemplate: repair,
  },
};
const newer = {
  deletion: {
    nodeDrainTimeoutSeconds: 300,
    nodeVolumeDetachTimeoutSeconds: 0,
    nodeDeletionTimeoutSeconds: 10,
  },
  readinessGates: [{ conditionType: "Warm" }],
  healthCheck: {
    checks: {
      nodeStartupTimeoutSeconds: 600,
      unhealthyNodeConditions: [{ type: "Ready", status: "False", timeoutSeconds: 30 }],
      unhealthyMachineConditions: [{ type: "Up", status: "Unknown", timeoutSeconds: 60 }],
    },
    remediation: {
      triggerIf: { unhealthyLessThanOrEqualTo: "40%", unhealthyInRange: "[1-3]" },
      templateRef: repair,
    },
  },
};
const olderWorker = {
  ...older,
  failureDomain: "2",
  strategy: {
    type: "RollingUpdate",
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0, deletePolicy: "Oldest" },
    remediation: { maxInFlight: 2 },
  },
};
const newerWorker = {
  ...newer,
  failureDomain: "2",
  deletion: { ...newer.deletion, order: "Oldest" },
  healthCheck: {
    ...newer.healthCheck,
    remediation: { ...newer.healthCheck.remediation, maxInFlight: 2 },
  },
  rollout: {
    strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
  },
};

describe("conversion between v1beta1 and v1beta2", () => {
  const size = variable("size", { type: "string" });
  const templates = {
    bootstrap: { templateRef: { ...BOOTSTRAP, name: "join" } },
    infrastructure: { templateRef: { ...MACHINE, name: "vm" } },
  };

  it.each([
    {
      versioning: classVersioning,
      v1: classWith({
        infrastructureNamingStrategy: naming,
        controlPlane: { ...older, metadata, namingStrategy: naming },
        workers: {
          machineDeployments: [
            workerClass("w", { ...olderWorker, template: { metadata }, namingStrategy: naming }),
          ],
          machinePools: [workerClass("p", { nodeDrainTimeout: "5s", failureDomains: ["1"] })],
        },
        variables: [{ ...size, metadata }],
      }),
      spec: {
        infrastructure: { templateRef: { ...NETWORK, name: "network" }, naming },
        controlPlane: {
          ...newer,
          metadata,
          naming,
          templateRef: { ...PLANE, name: "plane" },
          machineInfrastructure: templates.infrastructure,
        },
        workers: {
          machineDeployments: [{ class: "w", ...newerWorker, ...templates, metadata, naming }],
          machinePools: [
            {
              class: "p",
              ...templates,
              deletion: { nodeDrainTimeoutSeconds: 5 },
              failureDomains: ["1"],
            },
          ],
        },
        variables: [{ ...size, deprecatedV1Beta1Metadata: metadata }],
      },
    },
    {
      versioning: clusterVersioning,
      v1: clusterWith({
        classNamespace: "platform",
        controlPlane: {
          ...older,
          machineHealthCheck: { ...older.machineHealthCheck, enable: false },
        },
        variables: [{ name: "free", value: { class: "x", nodeDrainTimeout: "5m", empty: {} } }],
        ...deployments({ ...olderWorker, replicas: 0, rollout: { after: "2030-01-01T00:00:00Z" } }),
      }),
      spec: {
        topology: {
          classRef: { name: "base", namespace: "platform" },
          version: "v1.33.4",
          controlPlane: {
            ...newer,
            replicas: 3,
            healthCheck: { ...newer.healthCheck, enabled: false },
          },
          variables: [{ name: "free", value: { class: "x", nodeDrainTimeout: "5m", empty: {} } }],
          ...deployments({
            ...newerWorker,
            replicas: 0,
            rollout: { ...newerWorker.rollout, after: "2030-01-01T00:00:00Z" },
          }),
        },
      },
    },
  ])("moves every field of a $v1.kind, and back", ({ versioning, v1, spec }) => {
    const v2 = { ...v1, apiVersion: V2, spec };
    expect(versioning.convert(accepted(v1), "v1beta2")).toEqual(v2);
    expect(versioning.convert(accepted(v2), "v1beta1")).toEqual(v1);
  });

  it.each([
    [{ apiVersion: "example.com/v1beta1" }, { apiGroup: "example.com" }],
    [
      { apiVersion: "example.com/v1alpha4" },
      { apiGroup: "example.com", apiVersion: "example.com/v1alpha4" },
    ],
  ])("keeps the version of a reference to %j", (before, after) => {
    const target = { kind: "Plane", name: "own" };
    const v1 = clusterWith({}, { spec: { controlPlaneRef: { ...before, ...target } } });
    const v2 = accepted(clusterVersioning.convert(v1, "v1beta2"));
    expect(v2.spec.controlPlaneRef).toEqual({ ...after, ...target });
    expect(clusterVersioning.convert(v2, "v1beta1")).toEqual(v1);
  });

  it("leaves in place what it cannot read in a MachineDeployment", () => {
    const spec = { strategy: "odd", extra: 1, template: { spec: { nodeDrainTimeout: "soon" } } };
    const v1 = { ...clusterWith(), kind: "MachineDeployment", spec };
    expect(machineDeploymentVersioning.convert(v1, "v1beta2").spec).toEqual(spec);
  });

  it("stores a duration in the spelling that survives it", () => {
    const { spec } = accepted(clusterWith({ controlPlane: { nodeDrainTimeout: "1h30m" } }));
    expect(spec).toHaveProperty("topology.controlPlane.nodeDrainTimeout", "5400s");
  });

  it.each([
    ["0", 0],
    ["1.5m", 90],
    ["2000ms", 2],
    ["500ms", undefined],
    ["5", undefined],
    ["-5s", undefined],
    ["", undefined],
    ["999999h", undefined],
  ])("reads the duration %j as %s seconds", (text, seconds) => {
    expect(secondsIn(text)).toBe(seconds);
  });

  it.each([
    [{ ...clusterWith(), apiVersion: V2 }, "spec.topology.class: unknown field"],
    [clusterWith({ classRef: { name: "base" } }), "spec.topology.classRef: unknown field"],
    [{ ...classWith(), apiVersion: V2 }, "spec.infrastructure.ref: unknown field"],
  ])("refuses one version's field in the other (%#)", (manifest, expected) => {
    expect(admission(manifest).problems).toContainEqual(expect.stringContaining(expected));
  });
});
