import { describe, expect, it } from "vitest";
import {
  bootstrapFindings,
  type Use,
} from "../../../../../shared/jobs/machines/bootstrap/problems.ts";
import { formatProblem } from "../../../../../shared/model/problem.ts";
import { fullSpec } from "./full-spec.ts";

const TOKEN = "abcdef.0123456789abcdef";
const join = (joinConfiguration: object) => ({ joinConfiguration });
const file = (fields: object) => ({ files: [{ path: "/a", ...fields }] });
const disk = (fields: object) => ({
  diskSetup: { partitions: [{ device: "/dev/sdc", ...fields }] },
});
const problemsOf = (spec: unknown, use?: Use) =>
  bootstrapFindings(spec, "bootstrap.cluster.x-k8s.io/v1beta2", use).problems.map(formatProblem);

describe("a bootstrap spec", () => {
  it.each<[unknown, string]>([
    [{ format: "ignition" }, "format: Ignition is not supported"],
    [{ ignition: { containerLinuxConfig: { strict: true } } }, "ignition: Ignition is not"],
    [file({ path: "C:/k/azure.json" }), "files[0].path: is for Windows"],
    [join({ nodeRegistration: { criSocket: "npipe:////./pipe/c" } }), "criSocket: is for Windows"],
    [join({ discovery: { bootstrapToken: { token: TOKEN } } }), "token: would show a token"],
    [join({ discovery: { tlsBootstrapToken: TOKEN } }), "tlsBootstrapToken: would show"],
    [join({ controlPlane: {} }), "controlPlane: only a KubeadmControlPlane's machines"],
    [join({ timeouts: { discoverySeconds: -1 } }), "discoverySeconds: must not be negative"],
    [file({ permissions: "rw-r--r--" }), "permissions: must be octal"],
    [
      file({ content: "a", contentFrom: { secret: { name: "a", key: "b" } } }),
      "cannot go with content",
    ],
    [file({ contentFormat: "Template", content: "{{ if }}" }), "content: is not a valid template"],
    [{ files: [{ path: "/a" }, { path: "/a" }] }, "files[1].path: is the path of an earlier file"],
    [disk({ diskLayout: [{ percentage: 60 }, { percentage: 60 }] }), "their sum at most 100"],
    [disk({ diskLayout: [{ percentage: 6, partitionType: "ext4" }] }), "must be a GUID, or one of"],
    [{ preKubeadmCommand: [] }, 'did you mean "preKubeadmCommands"'],
    ["text", "must be a map"],
  ])("is refused by name: %j", (spec, problem) => {
    const problems = problemsOf(spec, { role: "worker" });
    expect(problems).toEqual([expect.stringContaining(problem)]);
    expect(problems.join()).not.toContain(TOKEN);
  });

  it("is refused what its Kubernetes version's kubeadm would not read, and no more", () => {
    expect(problemsOf(fullSpec({ isRecent: true }), { version: "v1.31.0" })).toEqual([]);
    expect(problemsOf(fullSpec({ isRecent: false }), { version: "v1.30.9" })).toEqual([]);
    const problems = problemsOf(fullSpec({ isRecent: true }), { version: "v1.30.9" });
    expect(problems).toHaveLength(17);
    for (const problem of problems) expect(problem).toContain("needs Kubernetes v1.31 or later");
  });

  it("may have the other API version's fields, or be absent", () => {
    expect(problemsOf({ clusterConfiguration: { apiServer: { extraArgs: { v: "2" } } } })).toEqual(
      [],
    );
    expect(problemsOf(undefined)).toEqual([]);
  });

  it("is warned of Jinja that Cluster API's machines would have run", () => {
    const preKubeadmCommands = ["echo ${#a[@]} {{.Id}} {{ v1.region }}", "echo {{ '{{' }}.Id}}"];
    const spec = { ...file({ content: "{% raw %}{{ a }}{% endraw %}" }), preKubeadmCommands };
    expect(bootstrapFindings(spec, "v1beta1").warnings.map(({ path }) => path)).toEqual([
      ["files", 0, "content"],
      ["preKubeadmCommands", 1],
    ]);
  });

  it("is warned of what a worker does not read", () => {
    const spec = { clusterConfiguration: { imageRepository: "a.test" }, initConfiguration: {} };
    const { warnings } = bootstrapFindings(spec, "v1beta1", { role: "worker" });
    expect(warnings.map(({ path }) => path)).toEqual([["clusterConfiguration"]]);
  });
});
