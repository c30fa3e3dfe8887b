import { describe, expect, it } from "vitest";
import { DURATIONS } from "../../../../infra/local/clusters/durations.ts";
import { HOUR, MINUTE } from "../../../../shared/runtime/clock.ts";
import { daemonSet } from "../../../support/machines.ts";
import { HOST, joinData, Site } from "./site.ts";

const JOBS = "/apis/batch/v1/namespaces/default/jobs";
const PODS = "/api/v1/namespaces/default/pods";
const ANYWHERE = { hostNetwork: true, tolerations: [{ operator: "Exists" }] };

type Named = { metadata: { name: string } };
const names = (objects: Named[]) => objects.map(({ metadata }) => metadata.name);
const taintsOf = (site: Site, name: string) =>
  (site.node(name).spec.taints ?? []).map(({ key }: { key: string }) => key);

function helm(site: Site, name: string, args: string[], pod: object = ANYWHERE) {
  const containers = [{ name: "helm", image: "helm", command: ["helm"], args }];
  const spec = {
    activeDeadlineSeconds: 600,
    template: { spec: { restartPolicy: "Never", containers, ...pod } },
  };
  site.kube.request("POST", JOBS, { metadata: { name }, spec });
  site.clock.advance(MINUTE);
  return () => site.kube.request("GET", `${JOBS}/${name}`).body.status.conditions?.[0];
}

const install = (chart: string) => [
  "upgrade",
  "--install",
  "--namespace=addons",
  "--create-namespace",
  "--",
  "release",
  chart,
];

describe("a Node", () => {
  it("is tainted and NotReady, with no providerID, until add-ons arrive", () => {
    const site = Site.formed();
    site.clock.advance(HOUR);
    expect(site.readiness("demo-worker").message).toContain("NetworkPluginNotReady");
    expect(site.node("demo-worker").spec.providerID).toBeUndefined();
    expect(taintsOf(site, "demo-worker")).toEqual([
      "node.cloudprovider.kubernetes.io/uninitialized",
      "node.kubernetes.io/not-ready",
    ]);

    site.kube.installAddons();
    site.clock.advance(DURATIONS.addonStart);
    expect(site.readiness("demo-worker").status).toBe("True");
    expect(site.node("demo-worker").spec).toEqual({
      providerID:
        "azure:///subscriptions/s/resourceGroups/demo/providers/Microsoft.Compute/virtualMachines/demo-worker",
    });
    expect(site.node("demo-worker").status.addresses).toContainEqual({
      type: "InternalIP",
      address: "10.0.0.5",
    });
    expect(taintsOf(site, "demo-cp-0")).toEqual(["node-role.kubernetes.io/control-plane"]);
  });

  it.each([undefined, "{", '{"subscriptionId": "s", "resourceGroup": "other"}'])(
    "gets no providerID with the azure.json %s",
    (text) => {
      const site = Site.formed();
      site.kube.installAddons();
      site.boot("demo-lost", joinData({}, {}, { "azure.json": text }), HOUR);
      expect(site.node("demo-lost").spec.providerID).toBeUndefined();
    },
  );

  it("gets nothing from a network plugin that does not tolerate its taints", () => {
    const site = Site.formed();
    const path = "/apis/apps/v1/namespaces/kube-system/daemonsets";
    const intolerant = JSON.parse(
      JSON.stringify(daemonSet("cilium")).replace('{"operator":"Exists"}', ""),
    );
    expect(site.kube.request("POST", path, intolerant).status).toBe(201);
    site.clock.advance(HOUR);
    expect(site.readiness("demo-worker").status).toBe("False");
  });

  it("goes Unknown 43 s after its VM stops, and recovers when that starts", () => {
    const site = Site.formed();
    site.kube.installAddons();
    site.clock.advance(MINUTE);
    site.power("demo-worker", "stopped");
    site.clock.advance(42_999);
    expect(site.readiness("demo-worker").status).toBe("True");
    site.clock.advance(1);
    expect(site.readiness("demo-worker").status).toBe("Unknown");
    site.power("demo-worker", "started");
    expect(site.readiness("demo-worker").status).toBe("True");
  });
});

describe("a control plane", () => {
  it("has four Ready static pods on each Node, which go with the Node", () => {
    const { kube } = Site.formed(2);
    const path =
      "/api/v1/pods?labelSelector=tier=control-plane&fieldSelector=spec.nodeName=demo-cp-1,status.phase=Running";
    expect(names(kube.list(path))).toEqual(
      ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"].map(
        (each) => `${each}-demo-cp-1`,
      ),
    );
    kube.request("DELETE", "/api/v1/nodes/demo-cp-1");
    expect(kube.list(path)).toEqual([]);
  });

  it("serves while etcd has a quorum", () => {
    const site = Site.formed(3);
    site.power("demo-cp-0", "stopped");
    expect(site.clusters.connect(HOST, 6443)).toBeDefined();
    expect(site.kube.etcdLeader()).toBe("demo-cp-1");
    site.power("demo-cp-1", "deleted");
    expect(site.clusters.connect(HOST, 6443)).toBeUndefined();
    site.power("demo-cp-0", "started");
    expect(site.clusters.connect(HOST, 6443)).toBeDefined();
  });
});

describe("a Helm Job", () => {
  it("records its release, and a known chart takes effect", () => {
    const site = Site.formed();
    const revisions = () =>
      site.kube
        .list("/api/v1/namespaces/addons/secrets")
        .map(
          ({ metadata }: { metadata: { labels: { status: string } } }) => metadata.labels.status,
        );
    expect(helm(site, "a", install("nginx"))().type).toBe("Complete");
    expect(site.readiness("demo-worker").status).toBe("False");
    helm(site, "b", install("oci://registry.test/charts/tigera-operator"));
    expect(site.readiness("demo-worker").status).toBe("True");
    expect(revisions()).toEqual(["superseded", "deployed"]);

    const uninstall = ["uninstall", "--namespace=addons", "--", "release"];
    expect(helm(site, "c", uninstall)().type).toBe("Complete");
    expect(revisions()).toEqual([]);
    expect(helm(site, "d", uninstall)().type).toBe("Failed");
  });

  it.each([
    ["tolerates no taint", { hostNetwork: true }],
    ["needs the pod network", { ...ANYWHERE, hostNetwork: false }],
    ["selects no Node", { ...ANYWHERE, nodeSelector: { gpu: "yes" } }],
    ["has no service account", { ...ANYWHERE, serviceAccountName: "missing" }],
    ["mounts a missing Secret", { ...ANYWHERE, volumes: [{ secret: { secretName: "missing" } }] }],
  ])("runs into its deadline if it %s", (_, pod) => {
    const site = Site.formed();
    const outcome = helm(site, "a", install("calico"), pod);
    expect(outcome()).toBeUndefined();
    site.clock.advance(HOUR);
    expect(outcome()).toMatchObject({ type: "Failed", reason: "DeadlineExceeded" });
  });
});

describe("the API server", () => {
  it("evicts a pod only when its budget allows", () => {
    const site = Site.formed();
    const { request, list } = site.kube;
    const [labels, budgets] = [
      { app: "web" },
      "/apis/policy/v1/namespaces/default/poddisruptionbudgets",
    ];
    request("POST", PODS, {
      metadata: { name: "web", labels },
      spec: { ...ANYWHERE, containers: [{ name: "web", image: "web" }] },
    });
    request("POST", budgets, {
      metadata: { name: "one" },
      spec: { minAvailable: 1, selector: { matchLabels: labels } },
    });
    expect(request("POST", `${PODS}/web/eviction`, {}).status).toBe(429);
    request("DELETE", `${budgets}/one`);
    expect(request("POST", `${PODS}/web/eviction`, {}).status).toBe(201);
    expect(list(PODS)[0].metadata.deletionTimestamp).toBeDefined();
    site.clock.advance(DURATIONS.podStop);
    expect(list(PODS)).toEqual([]);
  });

  it("refuses what Kubernetes would", () => {
    const { request } = Site.formed().kube;
    const maps = "/api/v1/namespaces/default/configmaps";
    const { body: first } = request("POST", maps, { metadata: { name: "a" } });
    request("PATCH", `${maps}/a`, { data: { b: "c" } });
    const replies = [
      request("PUT", `${maps}/a`, first),
      request("DELETE", `${maps}/a`, { preconditions: { uid: "other" } }),
      request("POST", maps, { metadata: { name: "a" } }),
      request("POST", maps, { metadata: { name: "Capital" } }),
      request("POST", maps, { metadata: { name: "b" }, data: { number: 1 } }),
      request("POST", "/api/v1/namespaces/none/configmaps", { metadata: { name: "a" } }),
      request("GET", `${maps}?fieldSelector=data.b=c`),
    ];
    expect(replies.map(({ body }) => body.reason)).toEqual([
      "Conflict",
      "Conflict",
      "AlreadyExists",
      "Invalid",
      "Invalid",
      "NotFound",
      "BadRequest",
    ]);
  });

  it("serves a kind once it is defined, in pages", () => {
    const { request, list } = Site.formed().kube;
    const path = "/apis/example.test/v1/widgets";
    expect(request("GET", path).status).toBe(404);
    request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
      metadata: { name: "widgets.example.test" },
      spec: {
        group: "example.test",
        scope: "Cluster",
        names: { kind: "Widget", plural: "widgets" },
        versions: [{ name: "v1", served: true }],
      },
    });
    for (const name of ["c", "a", "b"])
      request("POST", path, { metadata: { name, labels: { name } } });
    const { items, metadata } = request("GET", `${path}?limit=2`).body;
    expect([names(items), names(list(`${path}?continue=${metadata.continue}`))]).toEqual([
      ["a", "b"],
      ["c"],
    ]);
    expect(names(list(`${path}?labelSelector=name notin (a,b),name`))).toEqual(["c"]);
    expect(request("GET", "/apis/example.test/v1").body.resources).toMatchObject([
      { kind: "Widget", namespaced: false },
    ]);
  });
});
