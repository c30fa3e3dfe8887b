import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, expect, it } from "vitest";
import { readManifests } from "../../cli/manifests/read.ts";
import { factsOf } from "../../shared/jobs/machines/bootstrap/cluster-facts.ts";
import { bootstrapFindings } from "../../shared/jobs/machines/bootstrap/problems.ts";
import { fullSpec } from "../shared/jobs/machines/bootstrap/full-spec.ts";
import { booted, expanded, render, TASKS } from "../shared/jobs/machines/bootstrap/rendering.ts";
import { collectionOf } from "../support/api-client.ts";
import { findProgram } from "../support/programs.ts";
import { referenceData } from "../support/reference-data.ts";
import { World } from "../support/world.ts";

const KUBEADMS = [
  { program: "kubeadm", version: "v1.34.3" },
  { program: "kubeadm130", version: "v1.30.3" },
];
const PLAIN = ["default", "bastion", "custom-vnet", "dual-stack", "ipv6", "private"];
const CLASSES = ["capz", "capz-ci", "capi-v1beta1", "capi-v1beta2"];
const FLAVOURS = [
  ...PLAIN.map((name) => [`capz-${name}.yaml`]),
  ...CLASSES.map((name) => [`${name}-topology.yaml`, `${name}-clusterclass.yaml`]),
];

const folder = mkdtempSync(join(tmpdir(), "slipway-bootstrap-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** Most flavours share their data with another, and each check takes a second or two. */
const checked = new Set<string>();

async function check(program: string, command: string[], text: string) {
  if (checked.has(program + text)) return;
  const file = join(folder, `${program}.yaml`);
  writeFileSync(file, text);
  const run = promisify(execFile);
  await run(findProgram(program), [...command, file], { env: { HOME: folder }, cwd: folder });
  checked.add(program + text);
}

const expectValidKubeadm = (program: string, text: string) =>
  check(program, ["config", "validate", "--config"], text);
const expectValidCloudInit = (text: string) =>
  check("cloud-init", ["schema", "--config-file"], text);

async function expectValidData(program: string, data: string) {
  await Promise.all([
    expectValidKubeadm(program, booted(data).kubeadmText),
    expectValidCloudInit(expanded(data)),
  ]);
}

/** The Cluster and the specs that its machines get, once any class has been rendered. */
async function specsOf(files: string[], envFiles: string[], version: string) {
  const environment = { KUBERNETES_VERSION: version };
  const { entries, problems } = await readManifests({ files, envFiles, environment });
  expect(problems).toEqual([]);
  const world = new World();
  await world.api.apply(...entries.map(({ value }) => value));
  await world.settle();
  const list = async (apiVersion: string, kind: string) =>
    (await world.api.request("GET", collectionOf({ apiVersion, kind, metadata: {} }))).body.items;

  const [cluster] = await list("cluster.x-k8s.io/v1beta1", "Cluster");
  const [controlPlane] = await list("controlplane.cluster.x-k8s.io/v1beta1", "KubeadmControlPlane");
  const [deployment] = await list("cluster.x-k8s.io/v1beta1", "MachineDeployment");
  const templates = await list("bootstrap.cluster.x-k8s.io/v1beta1", "KubeadmConfigTemplate");
  const { name } = deployment.spec.template.spec.bootstrap.configRef;
  const template = templates.find(({ metadata }) => metadata.name === name);
  // Machines are off, so nothing has filled this in.
  cluster.spec.controlPlaneEndpoint = { host: "api.test", port: 6443 };
  return {
    cluster,
    controlPlane: controlPlane.spec.kubeadmConfigSpec,
    worker: template.spec.template.spec,
  };
}

async function expectValidFlavour(files: string[], envFiles: string[], { program, version }) {
  const { cluster, controlPlane, worker } = await specsOf(files, envFiles, version);
  const keys = ["azure.json", "control-plane-azure.json", "worker-node-azure.json"];
  const secrets = () => Object.fromEntries(keys.map((key) => [key, "{}\n"]));
  for (const task of TASKS) {
    const [role, spec] = task === "join" ? ["worker", worker] : ["control-plane", controlPlane];
    expect(bootstrapFindings(spec, "v1beta1", { role, version }).problems).toEqual([]);
    await expectValidData(
      program,
      await render(spec, { task, secrets, cluster: factsOf(cluster, version) }),
    );
  }
}

describe.each(KUBEADMS)("kubeadm $version and cloud-init accept the data of", (kubeadm) => {
  const { program, version } = kubeadm;

  it.for(FLAVOURS.map((names) => ({ names })))("upstream's $names", async ({ names }, context) => {
    const path = (name: string) => referenceData(context, "manifests", "clusters", name);
    await expectValidFlavour(names.map(path), [path("example.env")], kubeadm);
  });

  it("our example class", () => expectValidFlavour(["examples/class.yaml"], [], kubeadm));

  it.each(TASKS)("a spec with every kind of field, for %s", async (task) => {
    const spec = fullSpec({ isRecent: program === "kubeadm" });
    await expectValidData(
      program,
      await render(spec, { task, apiVersion: "v1beta2", cluster: { version } }),
    );
  });

  it("a machine that joins with a discovery file", async () => {
    const file = { kubeConfigPath: "/etc/discovery", kubeConfig: {} };
    const data = await render(
      { joinConfiguration: { discovery: { file } } },
      { task: "join", cluster: { version } },
    );
    // kubeadm looks for the file.
    const kubeconfig = join(folder, "discovery");
    writeFileSync(kubeconfig, booted(data).files["/etc/discovery"].content);
    await expectValidKubeadm(
      program,
      booted(data).kubeadmText.replace("/etc/discovery", kubeconfig),
    );
  });
});

it("the checks refuse what is wrong", async () => {
  const data = await render({}, { cluster: { version: "v1.34.3" } });
  const unconverted = booted(data).kubeadmText.replace(
    "apiServer: {}",
    "apiServer: {extraArgs: {v: a}}",
  );
  await expect(expectValidKubeadm("kubeadm", unconverted)).rejects.toThrow(/extraArgs/);
  await expect(expectValidCloudInit(expanded(data).replace("'0640'", "640"))).rejects.toThrow(
    /permissions/,
  );
});
