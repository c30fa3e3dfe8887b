import { describe, expect, it } from "vitest";
import { copyOf } from "../../../../shared/model/import/copy.ts";
import { notes, obstacles, unsettled } from "../../../../shared/model/import/findings.ts";
import type { StoredObject } from "../../../../shared/model/object.ts";
import { ASO_KINDS, RECONCILE_POLICY, type AsoKind } from "../../../support/capz/aso.ts";
import { asoSecret, capzIdentity } from "../../../support/capz/identity.ts";
import { sourceOf } from "../../../support/capz/move-in.ts";
import { CAPI, CAPZ, sourceObject, sourceSecret } from "../../../support/capz/objects.ts";
import { SUBSCRIPTION } from "../../../support/manifests.ts";

const TAGS = "sigs.k8s.io/cluster-api-provider-azure-last-applied-tags";
const READY = { conditions: [{ type: "Ready", status: "True" }] };

function object(
  apiVersion: string,
  kind: string,
  content: object,
  annotations = {},
  name = "demo",
) {
  return sourceObject(apiVersion, kind, { name, namespace: "default", annotations }, content);
}

function aso(kind: AsoKind, policy: string, status: object = READY, annotations = {}) {
  const content = { spec: { azureName: "in-azure" }, status };
  return object(ASO_KINDS[kind], kind, content, { [RECONCILE_POLICY]: policy, ...annotations });
}

/** One sentence that has the words, or none. */
function saying(words?: string) {
  return [words ?? []].flat().map((each) => expect.stringContaining(each));
}

function refTo({ kind }: StoredObject) {
  return { apiGroup: "infrastructure.cluster.x-k8s.io", kind, name: "demo" };
}

const network = object(CAPZ, "AzureCluster", { spec: {}, status: { ready: true } });

function withNetwork(azureCluster: StoredObject, ...others: StoredObject[]) {
  const spec = { infrastructureRef: refTo(azureCluster) };
  return sourceOf([object(CAPI, "Cluster", { spec }), azureCluster, ...others]);
}

describe("an identity", () => {
  const PEM = "-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----\n";
  const holding = (type: string, values: Record<string, string>) => {
    const { identity, secret } = capzIdentity({ spec: { type } });
    return [identity, sourceSecret(secret!.metadata, values)];
  };
  const typed = (type: string, more = {}) => capzIdentity({ spec: { type, ...more } }).objects;

  it.for<[string, StoredObject[], string?, string?]>([
    ["ServicePrincipal", typed("ServicePrincipal")],
    ["ManualServicePrincipal", typed("ManualServicePrincipal")],
    ["a PEM certificate", holding("ServicePrincipalCertificate", { clientSecret: PEM })],
    ["a PKCS#12 one", holding("ServicePrincipalCertificate", { clientSecret: "0\x82" }), "as PEM"],
    ["one on disk", typed("ServicePrincipalCertificate", { certPath: "/c" }), "CAPZ's own pod"],
    ["other keys", holding("ServicePrincipal", { password: "p" }), "the key clientSecret"],
    ["UserAssignedIdentityCredential", typed("UserAssignedIdentityCredential"), "of the same name"],
    ["WorkloadIdentity", typed("WorkloadIdentity"), undefined, "a federated credential"],
    ["UserAssignedMSI", typed("UserAssignedMSI"), undefined, "to Slipway's function app"],
  ])("with %s has the obstacle and the note that fit", ([, objects, obstacle, note]) => {
    const source = withNetwork(network, ...objects);
    expect(obstacles(source)).toEqual(saying(obstacle));
    expect(notes(source)).toEqual(saying(note));
  });
});

describe("an AzureCluster", () => {
  const copyIn = (...objects: [StoredObject, ...StoredObject[]]) =>
    copyOf(objects[0], withNetwork(...objects), () => undefined)!;

  it("takes the subscription that CAPZ signs in to, if it names none", () => {
    const derived = asoSecret(capzIdentity(), "demo", network);
    expect(copyIn(network, derived)["spec"]).toMatchObject({ subscriptionID: SUBSCRIPTION });
    expect(copyOf(derived, withNetwork(network, derived), () => undefined)).toBeUndefined();
  });

  it("takes CAPZ's record of tags from its group, or else from an older release's annotation", () => {
    const old = object(CAPZ, "AzureCluster", { spec: {} }, { [`${TAGS}-rg`]: '{"a":"old"}' });
    const group = aso("ResourceGroup", "manage", READY, { [TAGS]: '{"a":"new"}' });
    expect(copyIn(old).metadata.annotations?.[TAGS]).toBe('{"a":"old"}');
    expect(copyIn(old, group).metadata.annotations?.[TAGS]).toBe('{"a":"new"}');
  });

  it("is an obstacle if it is not CAPZ's to keep", () => {
    const other = object(CAPZ, "AzureCluster", {}, { "cluster.x-k8s.io/managed-by": "terraform" });
    expect(obstacles(withNetwork(other))).toEqual([expect.stringContaining("another controller")]);
  });

  it("has not settled until it and what ASO manages for it are ready", () => {
    const failed = { conditions: [{ type: "Ready", status: "False", reason: "QuotaExceeded" }] };
    const parts = [aso("NatGateway", "manage", failed), aso("VirtualNetwork", "skip", failed)];
    expect(unsettled(withNetwork({ ...network, status: {} }, ...parts))).toEqual([
      "NatGateway default/demo is not Ready (QuotaExceeded)",
      "AzureCluster default/demo is not ready",
    ]);
  });

  it.for([
    ["skip", "manage", 1],
    ["skip", "skip", 0],
    ["manage", "manage", 0],
  ] as const)("with a VNet on %s and a subnet on %s has %i notes", ([vnet, subnet, count]) => {
    const parts = [aso("VirtualNetwork", vnet), aso("VirtualNetworksSubnet", subnet)];
    expect(notes(withNetwork(network, ...parts))).toHaveLength(count);
  });
});

describe("an AKS cluster of the ASO API", () => {
  const secret = (values = {}) =>
    sourceSecret({ name: "aso-credential", namespace: "default" }, values);
  const PASSWORD = secret({ AZURE_CLIENT_SECRET: "p" });
  const embed = (kind: AsoKind, spec = {}, annotations = {}) => ({
    kind,
    metadata: { name: "demo", annotations },
    spec,
  });
  const aks = (resources: object[], others: StoredObject[], annotations = {}) => {
    const spec = { resources };
    const controlPlane = object(CAPZ, "AzureASOManagedControlPlane", { spec }, annotations);
    const cluster = object(CAPI, "Cluster", { spec: { controlPlaneRef: refTo(controlPlane) } });
    return { controlPlane, source: sourceOf([cluster, controlPlane, ...others]) };
  };
  const scaleSet = { template: { spec: { infrastructureRef: refTo(network) } } };
  const ADDRESS = { publicIPs: [{ reference: { kind: "PublicIPAddress", name: "egress" } }] };

  it.for<[string, object, StoredObject[], string]>([
    ["ASO's global credential", {}, [], "has no Secret aso-credential"],
    ["a shared group", { owner: { name: "shared" } }, [PASSWORD], 'has owner "shared"'],
    ["a shared address", { outboundIPs: ADDRESS }, [PASSWORD], 'has reference "egress"'],
    [
      "self-managed nodes",
      {},
      [PASSWORD, object(CAPI, "MachinePool", { spec: scaleSet })],
      "MachinePool default/demo joins self-managed nodes",
    ],
  ])("cannot be run with %s", ([, spec, others, obstacle]) => {
    const { source } = aks([embed("ManagedCluster", spec)], others);
    expect(obstacles(source)).toContainEqual(expect.stringContaining(obstacle));
  });

  it("says that importing approves a Secret with no password", () => {
    const { source } = aks([embed("ManagedCluster")], [secret({ AZURE_CLIENT_ID: "the-client" })]);
    expect(notes(source)).toEqual([expect.stringMatching(/approves; give the-client a federated/)]);
    expect(notes(aks([embed("ManagedCluster")], [PASSWORD]).source)).toEqual([]);
  });

  it("adopts what ASO managed before the pause, whatever its annotations ask for", () => {
    const brought = embed("VirtualNetwork", {}, { [RECONCILE_POLICY]: "skip" });
    const kinds = ["ResourceGroup", "VirtualNetwork", "ManagedCluster"] as const;
    const paused = kinds.map((kind) => aso(kind, "skip", { id: `/${kind}` }));
    const asked = { "slipway.dev/adopt-resources": "/hub" };
    const marksWith = (...resources: object[]) => {
      const { controlPlane, source } = aks([embed("ManagedCluster"), ...resources], paused, asked);
      return copyOf(controlPlane, source, () => undefined)!.metadata.annotations;
    };
    expect(marksWith(embed("ResourceGroup"), brought)).toMatchObject({
      "slipway.dev/adopt": "true",
      "slipway.dev/adopt-resources": "/ResourceGroup",
    });
    expect(marksWith(brought)).not.toHaveProperty(["slipway.dev/adopt-resources"]);
  });
});
