import { describe, expect, it } from "vitest";
import { admit } from "../../../../../shared/model/admission/admit.ts";
import { kinds } from "../../../../../shared/kinds.ts";
import { formatProblem } from "../../../../../shared/model/problem.ts";
import { withUpstreamDefaults } from "../../../../../shared/jobs/topology/render/template-defaults.ts";
import { accepted, classWith, MACHINE, ON_NETWORK, onWorkers, patch } from "../schema/samples.ts";
import { machineSpec, problemsOf, rendered } from "./rendered.ts";

const op = (name: string, field: string, value?: unknown) => ({
  op: name,
  path: `/spec/template/spec/${field}`,
  ...(value !== undefined && { value }),
});
const patched = (selector: object, ...operations: object[]) => ({
  clusterClass: classWith({ patches: [patch(selector, ...operations)] }),
});
const controlPlaneSubnet = { role: "control-plane", cidrBlocks: ["10.0.0.0/16"] };
const nodeSubnet = { role: "node", cidrBlocks: ["10.1.0.0/16"] };

describe("a patch finds upstream's defaults, and only those that it needs are written", () => {
  it.each([
    [op("replace", "azureEnvironment", "X"), { azureEnvironment: "X" }],
    [
      op("add", "networkSpec/privateDNSZoneName", "z"),
      { networkSpec: { privateDNSZoneName: "z" } },
    ],
    [op("add", "bastionSpec/azureBastion", {}), { bastionSpec: { azureBastion: {} } }],
    [
      op("add", "networkSpec/vnet/cidrBlocks/-", "172.16.0.0/12"),
      { networkSpec: { vnet: { cidrBlocks: ["10.0.0.0/8", "172.16.0.0/12"] } } },
    ],
    [
      op("add", "networkSpec/subnets/-", { name: "x" }),
      { networkSpec: { subnets: [controlPlaneSubnet, nodeSubnet, { name: "x" }] } },
    ],
    [
      op("add", "networkSpec/subnets/0/securityGroup/securityRules", []),
      {
        networkSpec: {
          subnets: [{ ...controlPlaneSubnet, securityGroup: { securityRules: [] } }, nodeSubnet],
        },
      },
    ],
  ])("%j in an AzureClusterTemplate", (operation, spec) => {
    expect(rendered(patched(ON_NETWORK, operation)).infrastructure.spec).toEqual(spec);
  });

  it.each([
    [op("replace", "identity", "UserAssigned"), { identity: "UserAssigned" }],
    [op("replace", "osDisk/cachingType", "ReadOnly"), { osDisk: { cachingType: "ReadOnly" } }],
    [
      op("add", "networkInterfaces/0/subnetName", "n"),
      { networkInterfaces: [{ privateIPConfigs: 1, subnetName: "n" }] },
    ],
  ])("%j in an AzureMachineTemplate", (operation, spec) => {
    expect(machineSpec(rendered(patched(onWorkers(MACHINE, "*"), operation)).a)).toEqual(spec);
  });

  it("but not one that an earlier patch took away", () => {
    const operations = [
      op("add", "networkSpec", {}),
      op("replace", "networkSpec/apiServerLB/type", "Internal"),
    ];
    expect(problemsOf(patched(ON_NETWORK, ...operations))).toEqual([
      expect.stringContaining('networkSpec has no "apiServerLB"'),
    ]);
  });

  it("in kubeadm's templates under v1beta1 alone", () => {
    const spec = { template: { spec: { kubeadmConfigSpec: { clusterConfiguration: {} } } } };
    const under = (version: string) =>
      withUpstreamDefaults(
        {
          apiVersion: `controlplane.cluster.x-k8s.io/${version}`,
          kind: "KubeadmControlPlaneTemplate",
        },
        spec,
      );

    expect(under("v1beta1").template.spec).toMatchObject({
      kubeadmConfigSpec: { format: "cloud-config", clusterConfiguration: { apiServer: {} } },
      rolloutStrategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1 } },
    });
    expect(under("v1beta2")).toBeUndefined();
  });
});

describe("a builtin that Slipway lacks", () => {
  const withCondition = (enabledIf: string) =>
    classWith({ patches: [{ ...patch(ON_NETWORK, op("add", "x", 1)), enabledIf }] });
  const lacking = withCondition("{{ if $.builtin.cluster.network.ipFamily }}true{{ end }}");

  it("is refused by name in a template, where it would read as false", () => {
    expect(admit(kinds, lacking).problems.map(formatProblem)).toEqual([
      expect.stringMatching(/enabledIf.*"builtin.cluster.network.ipFamily" is not a builtin/),
    ]);
  });

  it("is only a warning in a class that is already stored with it", () => {
    const stored = { ...accepted(classWith()), spec: lacking.spec };
    expect(admit(kinds, lacking, stored).warnings.map(formatProblem)).toEqual([
      expect.stringContaining("ipFamily"),
    ]);
  });

  it.each([
    "{{/* .builtin.none */}}true",
    '{{ eq ".builtin.none" .builtin.cluster.metadata.labels.env }}',
    "# .builtin.none\ntrue",
  ])("is not seen in %s", (text) => {
    expect(admit(kinds, withCondition(text)).ok).toBe(true);
  });
});
