import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { DURATIONS, TIMEOUTS } from "../../../../infra/local/clusters/durations.ts";
import { readCloudConfig } from "../../../../infra/local/clusters/vm/cloud-config.ts";
import { caCertHashes } from "../../../../shared/jobs/machines/secrets/certificates.ts";
import { HOUR, MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import {
  CA,
  controlPlaneData,
  HOST,
  initData,
  joinData,
  OTHER_CA,
  Site,
  TOKEN,
  V1BETA3,
} from "./site.ts";

describe("a light VM", () => {
  it.each([1, 10])("takes the measured time to initialise, at speed %i", (speed) => {
    const site = new Site(speed);
    expect(site.boot("demo-cp-0", initData(), 39_000 / speed - 1).state).toBe("Initialising");
    expect(site.clusters.connect(HOST, 6443)).toBeUndefined();
    site.clock.advance(1);
    expect(site.report("demo-cp-0")).toMatchObject({ state: "Joined", nodeName: "demo-cp-0" });
    expect(site.clusters.connect(HOST, 6443)).toBeDefined();
  });

  it("decodes and appends files", () => {
    const zipped = gzipSync("b").toString("base64");
    const data = `#cloud-config
write_files:
- {path: /f, content: YQ==, encoding: base64}
- {path: /f, content: "${zipped}", encoding: gzip+base64, append: true}`;
    expect(readCloudConfig(data, "vm").files.get("/f")).toBe("ab");
  });

  it.each([
    ["no data", "", "InvalidCloudConfig", "#cloud-config"],
    ["bad YAML", `${initData()}\n  - [`, "InvalidCloudConfig", "not valid YAML"],
    ["a Go template", initData({}, { x: "{{ .Name }}" }), "InvalidCloudConfig", "Jinja"],
    [
      "an open Jinja comment",
      initData({}, { x: "${#list[@]}" }),
      "InvalidCloudConfig",
      "never closed",
    ],
    [
      "no Jinja header",
      initData().replace("## template: jinja\n", ""),
      "InvalidKubeadmConfig",
      "not a Node's name",
    ],
    [
      "no kubeadm command",
      initData().replace("kubeadm init", "true"),
      "NoKubeadmCommand",
      "runcmd",
    ],
    [
      "no kubeadm file",
      initData({}, { "kubeadm.yaml": undefined }),
      "InvalidKubeadmConfig",
      "does not write",
    ],
    ["a missing key", initData({}, { "pki/sa.key": undefined }), "InvalidPki", "sa.key is missing"],
    [
      "the wrong key",
      initData({}, { "pki/ca.key": OTHER_CA.key }),
      "InvalidPki",
      "not the key of ca.crt",
    ],
    [
      "too new an API",
      initData({ kubernetesVersion: "v1.30.2" }),
      "InvalidKubeadmConfig",
      "v1.30.2 does not read",
    ],
    [
      "an unconverted map",
      initData({ scheduler: { extraArgs: { v: "2" } } }),
      "InvalidKubeadmConfig",
      "scheduler.extraArgs",
    ],
    [
      "an unconverted timeout",
      initData({ apiServer: { timeoutForControlPlane: "20m" } }),
      "InvalidKubeadmConfig",
      "timeoutForControlPlane",
    ],
    [
      "a list in v1beta3",
      joinData({ apiVersion: V1BETA3 }),
      "InvalidKubeadmConfig",
      "must be a map",
    ],
    [
      "a port with no rule",
      initData({ controlPlaneEndpoint: `${HOST}:443` }),
      "EndpointUnreachable",
      "no backend pool",
    ],
    [
      "a name that Azure lacks",
      initData({ controlPlaneEndpoint: `x${HOST}` }),
      "EndpointUnreachable",
      "no backend pool",
    ],
  ])("fails on %s", (_, data, reason, message) => {
    const site = new Site();
    const report = site.boot("demo-cp-0", data, HOUR);
    expect(report).toMatchObject({
      state: "Failed",
      reason,
      message: expect.stringContaining(message),
    });
    expect(site.clusters.all()).toEqual([]);
  });

  it("takes a name in the user's own DNS to lead to the control plane", () => {
    const site = new Site();
    site.boot("demo-cp-0", initData({ controlPlaneEndpoint: "API.example.test" }), DURATIONS.init);
    expect(site.clusters.connect("api.example.test", 6443)).toBeDefined();
    expect(site.clusters.isSimulated("api.example.test", 443)).toBe(true);
    expect(site.clusters.isSimulated("other.example.test", 6443)).toBe(false);
  });

  it("reports a second kubeadm init, unless the first control plane is gone", () => {
    const site = Site.formed();
    expect(site.boot("demo-cp-1", initData(), MINUTE)).toMatchObject({
      state: "Failed",
      reason: "SecondInit",
    });
    site.power("demo-cp-0", "deleted");
    expect(site.clusters.all()).toEqual([]);
    expect(site.boot("demo-cp-2", initData(), MINUTE).state).toBe("Joined");
    expect(site.kube.nodes()).toHaveLength(1);
  });
});

describe("a joining VM", () => {
  it("waits for the control plane and then for its token", () => {
    const site = new Site();
    site.boot("demo-worker", joinData());
    site.boot("demo-cp-0", initData(), 10 * SECOND);
    expect(site.report("demo-worker")).toMatchObject({
      state: "Discovering",
      reason: "EndpointUnreachable",
    });
    site.clock.advance(MINUTE);
    expect(site.report("demo-worker")).toMatchObject({
      state: "Discovering",
      reason: "UnknownToken",
    });
    site.addToken();
    site.clock.advance(DURATIONS.retry + DURATIONS.workerJoin);
    expect(site.report("demo-worker")).toMatchObject({ state: "Joined", reason: undefined });
    expect(JSON.stringify(site.clusters.vms())).not.toMatch(new RegExp(`${TOKEN}|PRIVATE`));
  });

  it.each([
    { expiration: "2020-01-01T00:00:00Z" },
    { "token-secret": "fedcba9876543210" },
    { "usage-bootstrap-signing": "false" },
    { "auth-extra-groups": "" },
  ])("gives up after five minutes on a token with %j", (fields) => {
    const site = new Site();
    site.boot("demo-cp-0", initData(), DURATIONS.init);
    site.addToken(fields);
    expect(site.boot("demo-worker", joinData(), TIMEOUTS.discovery - 1).state).toBe("Discovering");
    site.clock.advance(1);
    expect(site.report("demo-worker")).toMatchObject({ state: "Failed", reason: "UnknownToken" });
  });

  it("waits as long as its configuration says", () => {
    const site = new Site();
    expect(
      site.boot("demo-worker", joinData({ timeouts: { discovery: "1h30m" } }), 89 * MINUTE).state,
    ).toBe("Discovering");
    site.clock.advance(MINUTE);
    expect(site.report("demo-worker")).toMatchObject({
      state: "Failed",
      reason: "EndpointUnreachable",
    });
  });

  it("fails in two seconds on another authority's hash", () => {
    const data = joinData({}, { caCertHashes: caCertHashes(OTHER_CA.cert) });
    expect(Site.formed().boot("demo-other", data, 2 * SECOND)).toMatchObject({
      state: "Failed",
      reason: "WrongCaHash",
    });
  });

  it("cannot be a control plane with another etcd authority", () => {
    const data = controlPlaneData({ "pki/etcd/ca.crt": CA.cert, "pki/etcd/ca.key": CA.key });
    expect(Site.formed().boot("demo-cp-1", data, MINUTE)).toMatchObject({
      state: "Failed",
      reason: "InvalidPki",
    });
  });

  it("has the kubelet of its image", () => {
    const site = Site.formed();
    const image = {
      communityGalleryImageId: "/CommunityGalleries/G/Images/capi-ubun2-2404/Versions/latest",
      exactVersion: "1.32.1",
    };
    site.boot("demo-old", joinData(), MINUTE, { image });
    expect(site.node("demo-old").status.nodeInfo.kubeletVersion).toBe("v1.32.1");
    expect(site.node("demo-worker").status.nodeInfo.kubeletVersion).toBe("v1.33.4");
  });

  it("carries on after a restart, and learns what Azure did meanwhile", () => {
    const site = Site.formed();
    site.boot("demo-cp-1", controlPlaneData(), 20 * SECOND);
    site.restart(() => {
      site.power("demo-worker", "deleted");
      site.boot("demo-new", joinData());
    });
    site.clock.advance(MINUTE);
    expect(site.clusters.vms().map(({ state }) => state)).toEqual(Array(4).fill("Joined"));
    expect(site.readiness("demo-worker").status).toBe("Unknown");
    expect(site.kube.etcdMembers()).toHaveLength(2);
  });
});

describe("a fault", () => {
  it("keeps the matching VM from joining", () => {
    const site = Site.formed();
    site.clusters.addFault({ type: "neverJoins", match: "bad", times: 1 });
    const states = ["demo-good", "demo-bad-1", "demo-bad-2"].map(
      (name) => site.boot(name, joinData(), MINUTE).state,
    );
    expect(states).toEqual(["Joined", "Failed", "Joined"]);
  });

  it("leaves a nameless learner, which blocks the next control plane", () => {
    const site = Site.formed();
    site.clusters.addFault({ type: "leavesLearner", times: 1 });
    expect(site.boot("demo-cp-1", controlPlaneData(), MINUTE).state).toBe("Failed");
    expect(site.kube.etcdMembers()[1]).toMatchObject({ name: "", isLearner: true });
    expect(site.boot("demo-cp-2", controlPlaneData(), TIMEOUTS.etcd)).toMatchObject({
      state: "Failed",
      reason: "EtcdJoinFailed",
    });
  });

  it("cuts off an API server until it is cleared", () => {
    const { clusters } = Site.formed();
    clusters.addFault({ type: "unreachable" });
    expect(clusters.connect(HOST, 6443)).toBeUndefined();
    clusters.clearFaults();
    expect(clusters.connect(HOST, 6443)).toBeDefined();
  });

  it("is refused if it is misspelt", () => {
    expect(() => new Site().clusters.addFault({ type: "neverJoin" })).toThrow(/neverJoins/);
  });
});
