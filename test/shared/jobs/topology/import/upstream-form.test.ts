import { describe, expect, it } from "vitest";
import { renderedAtSource } from "../../../../../shared/jobs/topology/reconcile/imported.ts";
import { mergeRendered } from "../../../../../shared/jobs/topology/reconcile/merge.ts";
import { isSameUpstream } from "../../../../../shared/jobs/topology/reconcile/upstream-form.ts";
import { CLASS_FIELDS } from "../../../../../shared/model/import/topology.ts";
import { appliedByTopology } from "../../../../support/capz/class/applied.ts";
import { capzClass } from "../../../../support/capz/class/class.ts";
import { CAPZ } from "../../../../support/capz/objects.ts";

const MACHINE = { apiVersion: CAPZ, kind: "AzureMachineTemplate" };
const CONFIG = { apiVersion: "bootstrap.cluster.x-k8s.io/v1beta1", kind: "KubeadmConfigTemplate" };
const { sshPublicKey: madeUp } = capzClass().templates.machine.spec.template.spec;
const chosen = btoa(atob(madeUp).replace("\n", " ann@laptop\n"));
const node = (nodeRegistration: object) => ({ joinConfiguration: { nodeRegistration } });
const timeout = (text: string) => ({ joinConfiguration: { discovery: { timeout: text } } });

describe("a template as upstream stores it, and as it was written,", () => {
  it.each([
    [true, "a default", MACHINE, { identity: "None" }, {}],
    [true, "a key that CAPZ made up", MACHINE, { sshPublicKey: madeUp }, { sshPublicKey: "" }],
    [true, "a false that Go omits", MACHINE, {}, { enableIPForwarding: false }],
    [true, "an empty list", CONFIG, { format: "cloud-config" }, { preKubeadmCommands: [] }],
    [true, "a duration", CONFIG, timeout("5m0s"), timeout("5m")],
    [false, "a key that someone chose", MACHINE, { sshPublicKey: chosen }, { sshPublicKey: "" }],
    [false, "a false that Go keeps", MACHINE, {}, { acceleratedNetworking: false }],
    [false, "Spot with no options", MACHINE, {}, { spotVMOptions: {} }],
    [false, "no taints", CONFIG, node({}), node({ taints: [] })],
    [false, "a flag with no value", CONFIG, node({}), node({ kubeletExtraArgs: { v: "" } })],
    [false, "an identity", MACHINE, { identity: "SystemAssigned" }, {}],
  ])("are the same (%s) if they differ in %s", (isSame, _, type, stored, written) => {
    const [a, b] = [stored, written].map((spec) => ({ template: { spec } }));
    expect(isSameUpstream(type, a, b)).toBe(isSame);
  });
});

it("removes from a copy what only the source's class had set, and nothing else", () => {
  const rule = (name: string) => ({ name, priority: 100 });
  const subnet = (name: string, more: object = {}) => ({ name, role: "node", ...more });
  const intent = {
    metadata: { labels: { kept: "a", dropped: "b" } },
    spec: {
      azureEnvironment: "AzurePublicCloud",
      additionalTags: { dropped: "b" },
      bastionSpec: { azureBastion: {} },
      networkSpec: { subnets: [subnet("kept", { serviceEndpoints: [{}] }), subnet("dropped")] },
    },
  };
  const [{ fieldsV1 }] = appliedByTopology(CAPZ, intent);
  const annotations = { [CLASS_FIELDS]: JSON.stringify(fieldsV1) };
  const securityGroup = { securityRules: [rule("theirs")] };
  const live = {
    apiVersion: CAPZ,
    kind: "AzureCluster",
    metadata: { name: "demo", annotations, labels: { ...intent.metadata.labels, theirs: "c" } },
    spec: {
      ...intent.spec,
      additionalTags: { dropped: "b", theirs: "c" },
      bastionSpec: { azureBastion: { name: "by-default" } },
      networkSpec: {
        subnets: [
          subnet("kept", { serviceEndpoints: [{ service: "Microsoft.Sql" }], securityGroup }),
          subnet("dropped"),
          subnet("theirs"),
        ],
      },
    },
  };
  const wanted = {
    metadata: { labels: { kept: "a" } },
    spec: { networkSpec: { subnets: [subnet("kept")] } },
  };
  const merged = mergeRendered(renderedAtSource(live, wanted), wanted, live);

  expect(merged["metadata"].labels).toEqual({ kept: "a", theirs: "c" });
  expect(merged["spec"]).toEqual({
    azureEnvironment: "AzurePublicCloud",
    additionalTags: { theirs: "c" },
    networkSpec: { subnets: [subnet("kept", { securityGroup }), subnet("theirs")] },
  });
});
