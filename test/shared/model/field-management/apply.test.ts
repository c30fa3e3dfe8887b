import { describe, expect, it } from "vitest";
import { kinds } from "../../../../shared/kinds.ts";
import { withoutManagedFields } from "../../../../shared/model/field-management/tracked.ts";
import { Subject } from "./widgets.ts";

const port = (name: string, to = 1) => ({ name, to });

describe("an apply owns", () => {
  it.each([
    ["a struct's fields", { disk: { type: "a" } }, { "f:disk": { "f:type": {} } }],
    ["an empty struct", { disk: {} }, { "f:disk": {} }],
    [
      "a map's keys",
      { pools: { a: { sku: "b" } } },
      { "f:pools": { "f:a": { ".": {}, "f:sku": {} } } },
    ],
    ["an atomic map whole", { ref: { name: "a" } }, { "f:ref": {} }],
    ["a plain list whole", { args: ["a"] }, { "f:args": {} }],
    ["a set's values", { zones: ["a"] }, { "f:zones": { 'v:"a"': {} } }],
    [
      "a keyed list's items",
      { ports: [{ name: "x" }] },
      { "f:ports": { 'k:{"name":"x"}': { ".": {}, "f:name": {} } } },
    ],
  ])("%s, and no default", (_, spec, fields) => {
    const widget = new Subject();
    widget.apply("a", { spec: { ...spec, size: null }, status: { ready: true } });
    expect(widget.live.metadata.managedFields).toEqual([
      {
        manager: "a",
        operation: "Apply",
        apiVersion: "example.com/v1",
        time: "2030-01-01T00:00:00Z",
        fieldsType: "FieldsV1",
        fieldsV1: { "f:spec": fields },
      },
    ]);
    expect(widget.live.status).toBeUndefined();
  });
});

describe("two managers", () => {
  it.each([
    ["scalar", { size: 1 }, { size: 2 }, ".spec.size"],
    ["plain list", { args: ["a"] }, { args: ["b"] }, ".spec.args"],
    ["atomic map", { ref: { kind: "a" } }, { ref: { name: "b" } }, ".spec.ref"],
    ["item's field", { ports: [port("x")] }, { ports: [port("x", 2)] }, '.spec.ports[name="x"].to'],
  ])("conflict over a %s, until one forces", (_, first, second, field) => {
    const widget = new Subject();
    widget.apply("a", { spec: first });
    expect(widget.apply("b", { spec: second })).toEqual([`"a" ${field}`]);
    expect(widget.apply("b", { spec: second }, true)).toEqual([]);
    expect(widget.live.spec).toEqual({ tier: "Standard", ...second });
    expect(widget.owners.a ?? []).not.toContain(field);
  });

  it("share a value, however it is spelt, until both have dropped it", () => {
    const widget = new Subject();
    widget.apply("a", { spec: { protocol: "tcp" } });
    expect(widget.apply("b", { spec: { protocol: "TCP" } })).toEqual([]);
    widget.apply("a", {});
    expect(widget.live.spec.protocol).toBe("Tcp");
    expect(widget.live.metadata.generation).toBe(1);
    widget.apply("b", {});
    expect(widget.live.spec).toEqual({ tier: "Standard" });
  });

  it.each([
    [["a", "b"], ["c"], ["a", "b", "c"]],
    [
      ["a", "b", "c"],
      ["c", "a"],
      ["b", "c", "a"],
    ],
    [
      ["a", "b", "c"],
      ["x", "b", "y"],
      ["a", "x", "b", "c", "y"],
    ],
  ])("merge the items %j and %j into %j", (first, second, merged) => {
    const widget = new Subject();
    for (const [manager, zones] of Object.entries({ first, second })) {
      widget.apply(manager, { spec: { zones, ports: zones.map((name) => port(name)) } });
    }
    expect(widget.live.spec).toMatchObject({
      zones: merged,
      ports: merged.map((name) => port(name)),
    });
    widget.apply("first", {});
    expect(widget.live.spec.zones).toEqual(second);
  });
});

describe("a field that is left out", () => {
  it("goes back to its default, which anyone may then set", () => {
    const widget = new Subject();
    widget.apply("a", { spec: { size: 1, tier: "Basic" } });
    widget.apply("a", { spec: { size: 1 } });
    expect(widget.live.spec.tier).toBe("Standard");
    expect(widget.apply("b", { spec: { tier: "Premium" } })).toEqual([]);
  });

  it("takes its struct along, unless another manager has a field there", () => {
    const widget = new Subject();
    widget.apply("a", { spec: { disk: { type: "a" }, tags: { a: "a" } } });
    widget.patch("b", { spec: { disk: { cache: "b" } } });
    widget.apply("a", {});
    expect(widget.live.spec).toEqual({ tier: "Standard", disk: { cache: "b" } });
  });

  it("never takes Slipway's own finalizer or annotations along, even during a deletion", () => {
    const widget = new Subject();
    widget.apply("a", { metadata: { finalizers: ["a.io/a"], annotations: { a: "a" } } });
    const policy = { "slipway.dev/deletion-policy": "orphan" };
    Object.assign(widget.live.metadata, { deletionTimestamp: "2030-01-01T00:00:00Z" });
    Object.assign(widget.live.metadata.annotations, policy);
    widget.apply("a", {});
    expect(widget.live.metadata.finalizers).toEqual(["slipway.dev/widget"]);
    expect(widget.live.metadata.annotations).toEqual(policy);
  });
});

it("a repeated apply changes nothing, not even a time", () => {
  const widget = new Subject();
  const manifest = { metadata: { labels: {} }, spec: { protocol: "tcp", ports: [port("x")] } };
  widget.apply("a", manifest);
  const { live } = widget;
  widget.clock.now = () => Date.UTC(2031, 0);
  widget.apply("a", manifest);
  expect(widget.live).toBe(live);
});

it.each([
  [{ ports: [port("x"), port("y"), port("x")] }, ["ports", 2], "same name as item 0"],
  [{ zones: ["a", "a"] }, ["zones", 1], "same value as item 0"],
  [{ ports: [{ to: 1 }] }, ["ports", 0], "has no name"],
  [{ sise: 1 }, ["sise"], 'did you mean "size"'],
])("refuses %j", (spec, path, message) => {
  expect(new Subject().apply("a", { spec })).toEqual([
    { path: ["spec", ...path], message: expect.stringContaining(message) },
  ]);
});

it("an apply mends items that another write stored under one key", () => {
  const widget = new Subject();
  widget.patch("a", { spec: { ports: [port("x"), port("y"), port("x", 2)] } });
  expect(widget.apply("b", { spec: { ports: [port("x", 3)] } })).toEqual([
    '"a" using example.com/v1 .spec.ports[name="x"]',
  ]);
  widget.apply("b", { spec: { ports: [port("x", 3)] } }, true);
  expect(widget.live.spec.ports).toEqual([port("x", 3), port("y")]);
});

it("an object without managed fields is tracked from its first apply", () => {
  const widget = new Subject();
  widget.patch("a", { metadata: { annotations: { "slipway.dev/deletion-policy": "protect" } } });
  widget.live = withoutManagedFields(widget.live);
  widget.patch("a", { spec: { size: 1 } });
  expect(widget.owners).toEqual({});

  expect(widget.apply("b", { spec: { size: 2 } })).toEqual([
    '"before-first-apply" using example.com/v1 .spec.size',
  ]);
  widget.apply("b", { spec: { size: 1 } });
  expect(widget.owners).toEqual({
    b: [".spec.size"],
    "before-first-apply": [".spec", ".spec.size", ".spec.tier"],
  });
});

describe("an object without managed fields", () => {
  const owner = { apiVersion: "cluster.x-k8s.io/v1beta2", kind: "Cluster", name: "a", uid: "1" };
  const recorded = {
    metadata: {
      labels: { "cluster.x-k8s.io/cluster-name": "a" },
      annotations: {
        "cluster.x-k8s.io/paused": "",
        "cluster.x-k8s.io/replicas-managed-by": "aks",
        "controlplane.slipway.dev/settings": "a",
        "slipway.dev/deletion-policy": "protect",
      },
      ownerReferences: [owner],
    },
    spec: { paused: true, replicas: 3, controlPlaneEndpoint: { host: "a" } },
  };

  function untracked() {
    const apiVersion = "controlplane.cluster.x-k8s.io/v1beta1";
    const plane = new Subject(kinds, { apiVersion, kind: "OtherControlPlane" });
    plane.patch("a", recorded);
    plane.patch("a", { metadata: { labels: { old: "a" } }, spec: { old: "a" } });
    plane.live = withoutManagedFields(plane.live);
    return plane;
  }

  it("keeps its records, its pause and a control plane's size when Flux takes it over", () => {
    const plane = untracked();
    plane.apply("flux", {}, true);
    const [first] = plane.live.metadata.managedFields;
    const managedFields = [{ ...first, manager: "flux", operation: "Apply" }];
    plane.patch("flux", { metadata: { managedFields } });
    plane.apply("flux", {}, true);

    const { labels, annotations, ownerReferences } = plane.live.metadata;
    const metadata = { labels, annotations, ownerReferences };
    expect({ metadata, spec: plane.live.spec }).toEqual(recorded);
  });

  it("does not let its first apply overwrite those without a conflict", () => {
    const metadata = { annotations: { "slipway.dev/deletion-policy": "delete" } };
    expect(untracked().apply("b", { metadata, spec: { paused: false } })).toEqual([
      expect.stringContaining(".spec.paused"),
      expect.stringContaining(".metadata.annotations.slipway.dev/deletion-policy"),
    ]);
  });
});

describe("across versions", () => {
  const [V1, V2] = ["cluster.x-k8s.io/v1beta1", "cluster.x-k8s.io/v1beta2"];
  const deployment = () => new Subject(kinds, { apiVersion: V1, kind: "MachineDeployment" });
  const older = (seconds: number) => ({ spec: { minReadySeconds: seconds } });
  const newer = (minReadySeconds: number) => ({
    apiVersion: V2,
    spec: { template: { spec: { minReadySeconds } } },
  });

  it("a field that has moved is the same field", () => {
    const workers = deployment();
    workers.apply("a", older(1));
    expect(workers.apply("b", newer(2))).toEqual(['"a" .spec.minReadySeconds']);
    workers.apply("b", newer(1));
    workers.apply("a", {});
    expect(workers.live.spec.minReadySeconds).toBe(1);
    workers.apply("b", { apiVersion: V2 });
    expect(workers.live.spec).toEqual({ replicas: 1 });
  });

  it("a manager that moves to another version loses only what it leaves out", () => {
    const workers = deployment();
    workers.apply("a", { spec: { minReadySeconds: 1, rolloutAfter: "2030-01-01T00:00:00Z" } });
    workers.apply("a", newer(1));
    expect(workers.live).toMatchObject(newer(1));
    expect(workers.live.spec.rollout).toBeUndefined();
    expect(workers.owners).toEqual({ a: [".spec.template.spec.minReadySeconds"] });
  });

  it.each([
    { topology: 1 },
    { infrastructureRef: [] },
    { infrastructureRef: { apiGroup: 1 } },
    {
      topology: {
        workers: { machineDeployments: [1, { name: "a", deletion: 2, healthCheck: [] }] },
      },
    },
  ])("a spec of %j is refused, though it cannot be converted", (spec) => {
    const cluster = new Subject(kinds, { apiVersion: V1, kind: "Cluster" });
    cluster.apply("a", { spec: { paused: true } });
    expect(cluster.apply("a", { apiVersion: V2, spec })).not.toEqual([]);
  });
});

it("a Secret's stringData is owned, compared and removed as its data", () => {
  const secret = new Subject(kinds, { apiVersion: "v1", kind: "Secret" });
  secret.apply("a", { stringData: { user: "a", password: "b" } });
  expect(secret.owners).toEqual({ a: [".data.password", ".data.user"] });
  expect(secret.apply("b", { data: { user: "YQ==", password: "YQ==" } })).toEqual([
    '"a" .data.password',
  ]);
  secret.apply("a", { stringData: { user: "a" } });
  expect(secret.live.data).toEqual({ user: "YQ==" });
});

it("a provider's kind merges maps by key and replaces lists", () => {
  const type = { apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", kind: "AWSCluster" };
  const cluster = new Subject(kinds, type);
  cluster.apply("a", { spec: { network: { vpc: { id: "a" }, subnets: [{ id: "a" }] } } });
  cluster.patch("b", { spec: { network: { vpc: { cidr: "b" } } } });
  expect(cluster.apply("c", { spec: { network: { subnets: [] } } })).toEqual([
    '"a" .spec.network.subnets',
  ]);
  cluster.apply("a", {});
  expect(cluster.live.spec).toEqual({ network: { vpc: { cidr: "b" } } });
});
