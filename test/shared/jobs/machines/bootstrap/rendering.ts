import { parse, parseAllDocuments } from "yaml";
import {
  cloudConfig,
  type Task,
} from "../../../../../shared/jobs/machines/bootstrap/cloud-config.ts";
import type { ClusterFacts } from "../../../../../shared/jobs/machines/bootstrap/cluster-facts.ts";
import { needsToken } from "../../../../../shared/jobs/machines/bootstrap/discovery-file.ts";
import { resolveContent } from "../../../../../shared/jobs/machines/bootstrap/resolve-content.ts";
import { parseSpec } from "../../../../../shared/jobs/machines/bootstrap/spec.ts";
import {
  generateAuthority,
  PURPOSES,
  type Authorities,
} from "../../../../../shared/jobs/machines/secrets/authorities.ts";
import { formatProblem } from "../../../../../shared/model/problem.ts";

export const TOKEN = "abcdef.0123456789abcdef";
export const TASKS = ["init", "join-control-plane", "join"] as const;

const options = { now: Date.now(), algorithm: "ECDSA-P256" } as const;
export const authorities = Object.fromEntries(
  await Promise.all(PURPOSES.map(async (each) => [each, await generateAuthority(each, options)])),
) as Authorities;

export interface Rendering {
  task?: Task["type"];
  apiVersion?: string;
  cluster?: Partial<ClusterFacts>;
  /** A Secret's values, by its name. */
  secrets?: (name: string) => Record<string, string | Buffer> | undefined;
}

/** The customData for a spec, as the job makes it. */
export async function render(given: unknown, rendering: Rendering = {}) {
  const { task: type = "init", apiVersion = "v1beta1", cluster, secrets } = rendering;
  const { spec, problems } = parseSpec(given, apiVersion);
  if (!spec) throw new Error(problems.map(formatProblem).join("; "));
  const facts = { name: "demo", version: "v1.33.4", endpoint: "api.test:6443", ...cluster };
  const get = async ({ name }) => {
    const values = secrets?.(name);
    const entries = Object.entries(values ?? {});
    const data = entries.map(([key, value]) => [key, Buffer.from(value).toString("base64")]);
    return values && { data: Object.fromEntries(data) };
  };
  const sources = { objects: { get }, namespace: "default", controlPlaneVersion: facts.version };
  const token = needsToken(spec) ? TOKEN : undefined;
  const task = { type, authorities, ca: authorities.ca.cert, token };
  return cloudConfig(await resolveContent(spec, sources), facts, task);
}

/** As Jinja would, except that it fails on all that is not a lookup of the host's name. */
export function expanded(data: string) {
  const text = data
    .replace("## template: jinja\n", "")
    .replaceAll(
      /\{\{ *(ds\.meta_data\[["']local_hostname["']\]|v1\.local_hostname) *\}\}/g,
      "vm-0",
    );
  const [left] = /\{[{%#].*/.exec(text) ?? [];
  if (left) throw new Error(`Jinja would act on ${left}`);
  return text;
}

/** What the machine makes of its data. */
export function booted(data: string) {
  const modules = parse(expanded(data), { version: "1.1" });
  const files = Object.fromEntries(modules.write_files.map((file) => [file.path, file]));
  const { content } =
    files["/run/kubeadm/kubeadm.yaml"] ?? files["/run/kubeadm/kubeadm-join-config.yaml"];
  const documents = parseAllDocuments(content, { version: "1.1" }).map((each) => each.toJS());
  const kubeadm = Object.fromEntries(documents.map((document) => [document.kind, document]));
  return { modules, files, kubeadm, kubeadmText: content as string };
}

export async function boot(spec: unknown, rendering?: Rendering) {
  return booted(await render(spec, rendering));
}
