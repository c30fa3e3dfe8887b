import { expect, test } from "vitest";
import { Api } from "../../../cli/import/api.ts";
import { discoverKinds } from "../../../cli/import/discovery.ts";
import { GraphReader } from "../../../cli/import/graph.ts";
import { notesOn } from "../../../cli/import/notes.ts";
import { Originals } from "../../../cli/import/originals.ts";
import type { Metadata, StoredObject } from "../../../shared/model/object.ts";
import { systemClock } from "../../../shared/runtime/clock.ts";
import {
  CAPI,
  CAPZ,
  CLUSTER_NAME,
  controlledBy,
  ownedBy,
  sourceObject,
  sourceSecret,
} from "../../support/capz/objects.ts";
import { MemorySource } from "./memory-source.ts";

const SERVER = "https://management.test";
const GROUP = "resources.azure.com/v1api20200601";
const namespace = "default";

function object(
  apiVersion: string,
  kind: string,
  name: string,
  spec = {},
  metadata: Partial<Metadata> = {},
) {
  return sourceObject(apiVersion, kind, { name, namespace, ...metadata }, { spec });
}

const cluster = (name: string, spec = {}) =>
  object(CAPI, "Cluster", name, spec, { labels: { name } });
const secret = (name: string, metadata = {}) =>
  sourceSecret({ name, namespace, ...metadata }, { "tls.crt": "PEM" });
const refTo = ({ apiVersion, kind, metadata: { name } }: StoredObject) => ({
  apiVersion,
  kind,
  name,
});
const [demo, other] = [cluster("demo"), cluster("other")];

async function read(...objects: StoredObject[]) {
  const { send } = new MemorySource(objects);
  const source = new Api(SERVER, await discoverKinds(send, SERVER), send, systemClock);
  const graph = (await new GraphReader(source).read({ namespace, name: "demo" }))!;
  const names = (list: StoredObject[]) => list.map(({ metadata }) => metadata.name).toSorted();
  const notes = (sourceAuthority?: string) =>
    notesOn(new Originals(graph), { source, sourceAuthority });
  return { graph, notes, own: names(graph.own), shared: names(graph.shared) };
}

test("a Cluster has what is labelled, named, referred to or owned, and nothing of a namesake's", async () => {
  const network = object(CAPZ, "AzureCluster", "network");
  const set = object(CAPI, "MachineSet", "set", { clusterName: "demo" });
  const { own, shared } = await read(
    cluster("demo", { infrastructureRef: refTo(network) }),
    network,
    set,
    object(CAPI, "Machine", "machine", {}, { ownerReferences: [controlledBy(set)] }),
    object("addons.cluster.x-k8s.io/v1beta2", "ClusterResourceSetBinding", "demo"),
    secret("demo-ca"),
    secret("demo-backup"),
    secret("demo-etcd", { labels: { [CLUSTER_NAME]: "demo-etcd" } }),
  );

  expect(own).toEqual(["demo", "demo", "demo-ca", "machine", "network", "set"]);
  expect(shared).toEqual([]);
});

test("a class is followed into its namespace, and says in which version to read its groups", async () => {
  const inPlatform = { namespace: "platform" };
  const older = "controlplane.cluster.x-k8s.io/v1beta1";
  const template = object(older, "KubeadmControlPlaneTemplate", "template", {}, inPlatform);
  const controlPlane = object(
    older,
    "KubeadmControlPlane",
    "plane",
    {},
    { labels: { [CLUSTER_NAME]: "demo" } },
  );
  const preferred = {
    ...controlPlane,
    apiVersion: `controlplane.${CAPI}`,
    metadata: { ...controlPlane.metadata, uid: "same" },
  };

  const { graph, shared } = await read(
    cluster("demo", { topology: { classRef: { name: "class", ...inPlatform } } }),
    object(
      CAPI,
      "ClusterClass",
      "class",
      { controlPlane: { templateRef: refTo(template) } },
      inPlatform,
    ),
    preferred,
    template,
    controlPlane,
  );

  expect(shared).toEqual(["class", "template"]);
  expect(graph.own.map(({ apiVersion }) => apiVersion)).toEqual([CAPI, older]);
});

const entry = (manager: string, operation: string, version: string, fields: number, day = 1) => ({
  manager,
  operation,
  apiVersion: `controlplane.cluster.x-k8s.io/${version}`,
  time: `2025-06-0${day}T09:00:00Z`,
  fieldsType: "FieldsV1",
  fieldsV1: {
    "f:spec": Object.fromEntries(Array.from({ length: fields }, (_, at) => [`f:${at}`, {}])),
  },
});

test.each([
  ["nobody", "v1beta2", [], undefined],
  ["kubectl apply", "v1beta1", [], "v1beta1"],
  [
    "Flux, and one edit",
    "v1beta1",
    [entry("flux", "Apply", "v1beta1", 5), entry("kubectl-edit", "Update", "v1beta2", 1, 2)],
    "v1beta2",
  ],
  [
    "Helm, and a controller",
    "v1beta1",
    [entry("manager", "Update", "v1beta2", 9), entry("helm", "Update", "v1beta1", 5)],
    undefined,
  ],
  [
    "Helm, whose chart has moved on",
    "v1beta2",
    [entry("helm", "Update", "v1beta1", 5), entry("helm", "Update", "v1beta2", 1, 2)],
    undefined,
  ],
])("a control plane written by %s is copied in %s", async (_, wanted, managedFields, applied) => {
  const group = "controlplane.cluster.x-k8s.io";
  const record = JSON.stringify({ apiVersion: `${group}/${applied}` });
  const annotations = {
    ...(applied && { "kubectl.kubernetes.io/last-applied-configuration": record }),
    "cluster.x-k8s.io/conversion-data": "{}",
  };
  const metadata = { labels: { [CLUSTER_NAME]: "demo" }, annotations, managedFields };
  const served = ["v1beta2", "v1beta1"].map((version) => {
    const plane = object(
      `${group}/${version}`,
      "KubeadmControlPlane",
      "plane",
      {},
      metadata as object,
    );
    return { ...plane, metadata: { ...plane.metadata, uid: version } };
  });

  const { graph } = await read(demo, ...served);
  const copy = new Originals(graph).draftOf(graph.own[1]!)!;

  expect(copy.apiVersion).toBe(`${group}/${wanted}`);
  expect(Object.keys(copy.metadata.annotations!)).toEqual(["slipway.dev/imported"]);
});

test("add-ons that select it come with their resources, and a template of two Clusters is neither's", async () => {
  const set = (name: string) =>
    object(`addons.${CAPI}`, "ClusterResourceSet", `for-${name}`, {
      clusterSelector: { matchLabels: { name } },
      resources: [{ kind: "Secret", name: `of-${name}` }],
    });
  const template = object(
    CAPZ,
    "AzureMachineTemplate",
    "both",
    {},
    { ownerReferences: [ownedBy(demo), ownedBy(other)] },
  );

  const { graph, own, shared } = await read(
    demo,
    other,
    template,
    set("demo"),
    set("other"),
    secret("of-demo"),
    secret("of-other"),
  );

  expect({ own, shared }).toEqual({ own: ["demo"], shared: ["both", "for-demo", "of-demo"] });
  expect(
    new Originals(graph).copyOf(template, () => "new")?.metadata.ownerReferences,
  ).toBeUndefined();
});

test.each([
  [demo, other, { own: ["demo", "group", "users"], shared: [] }],
  [other, demo, { own: ["demo", "guest"], shared: ["group"] }],
])(
  "an ASO object in another cluster's group is its controller's: %#",
  async (host, guest, expected) => {
    const group = object(
      GROUP,
      "ResourceGroup",
      "group",
      {},
      { ownerReferences: [controlledBy(host)] },
    );
    const within = (name: string, ...owners: ReturnType<typeof ownedBy>[]) =>
      object(
        "network.azure.com/v1api20201101",
        "VirtualNetwork",
        name,
        {},
        { ownerReferences: [...owners, ownedBy(group)] },
      );

    expect(
      await read(demo, other, group, within("guest", controlledBy(guest)), within("users")),
    ).toMatchObject(expected);
  },
);

test("ASO objects are written in a storage version, which keeps their version of ARM's API", async () => {
  const versions = [GROUP, `${GROUP}storage`].map((each) => object(each, "ResourceGroup", each));
  const kinds = await discoverKinds(new MemorySource([demo, ...versions]).send, SERVER);

  expect(kinds.find(({ kind }) => kind === "ResourceGroup")?.versions[0]).toBe(
    "v1api20200601storage",
  );
});

const labelled = (annotation: string) =>
  object(
    CAPI,
    "MachineDeployment",
    "workers",
    { clusterName: "demo" },
    { annotations: { [annotation]: "5" } },
  );

test.each([
  [
    "the management cluster itself",
    [cluster("demo", { controlPlaneEndpoint: { host: "management.test" } })],
  ],
  ["the management cluster itself", [demo, secret("demo-ca")]],
  [
    "the cluster autoscaler",
    [demo, labelled("cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size")],
  ],
  ["applied by Argo CD", [demo, labelled("argocd.argoproj.io/tracking-id")]],
  [
    "owned only by this cluster",
    [
      demo,
      object(
        CAPZ,
        "AzureCluster",
        "demo",
        { identityRef: { name: "id" } },
        { ownerReferences: [ownedBy(demo)] },
      ),
      object(CAPZ, "AzureClusterIdentity", "id", {}, { ownerReferences: [ownedBy(demo)] }),
    ],
  ],
])("a note warns of %s", async (text, objects) => {
  expect((await read(...objects)).notes("PEM\n")).toEqual([expect.stringContaining(text)]);
});
