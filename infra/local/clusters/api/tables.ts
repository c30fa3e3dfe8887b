import { SECOND } from "../../../../shared/runtime/clock.ts";
import {
  conditionOf,
  isReady,
  type Json,
  type KubeObject,
  listAt,
  mapAt,
  textAt,
} from "./object.ts";
import type { Resource } from "./resources.ts";

type Columns = Record<string, (object: KubeObject, now: number) => string>;

const NONE = "<none>";
const ROLE = "node-role.kubernetes.io/";
const at =
  (path: string) =>
  (object: KubeObject): string =>
    textAt(object, path) || NONE;
const entries = (object: KubeObject): string => String(Object.keys(mapAt(object, "data")).length);
const address =
  (type: string) =>
  (node: KubeObject): string =>
    textAt(
      listAt(node, "status.addresses").find((each) => each["type"] === type),
      "address",
    ) || NONE;

const COLUMNS: Record<string, Columns> = {
  Node: {
    Status: nodeStatus,
    Roles: roles,
    Age: age,
    Version: at("status.nodeInfo.kubeletVersion"),
  },
  Pod: { Ready: readyContainers, Status: podStatus, Restarts: () => "0", Age: age },
  Namespace: { Status: at("status.phase"), Age: age },
  ConfigMap: { Data: entries, Age: age },
  Secret: { Type: at("type"), Data: entries, Age: age },
  Job: {
    Status: (job) => ["Complete", "Failed"].find((type) => conditionOf(job, type)) ?? "Running",
    Completions: (job) => `${textAt(job, "status.succeeded") || 0}/1`,
    Age: age,
  },
};

/** What `-o wide` adds. */
const WIDE: Record<string, Columns> = {
  Node: {
    "Internal-IP": address("InternalIP"),
    "External-IP": address("ExternalIP"),
    "OS-Image": at("status.nodeInfo.osImage"),
    "Kernel-Version": at("status.nodeInfo.kernelVersion"),
    "Container-Runtime": at("status.nodeInfo.containerRuntimeVersion"),
  },
  Pod: { IP: at("status.podIP"), Node: at("spec.nodeName") },
};

/** The form in which kubectl asks for objects that it will print. */
export function tableOf({ kind }: Resource, items: KubeObject[], now: number): Json {
  const wide = WIDE[kind] ?? {};
  const columns = Object.entries({
    Name: at("metadata.name"),
    ...(COLUMNS[kind] ?? { Age: age }),
    ...wide,
  });
  return {
    kind: "Table",
    apiVersion: "meta.k8s.io/v1",
    columnDefinitions: columns.map(([name]) => ({
      name,
      type: "string",
      format: name === "Name" ? "name" : "",
      priority: name in wide ? 1 : 0,
    })),
    rows: items.map((object) => ({
      cells: columns.map(([, cell]: [string, Columns[string]]) => cell(object, now)),
      object,
    })),
  };
}

function nodeStatus(node: KubeObject): string {
  const cordoned = textAt(node, "spec.unschedulable") === "true" ? ",SchedulingDisabled" : "";
  return (isReady(node) ? "Ready" : "NotReady") + cordoned;
}

function roles({ metadata: { labels } }: KubeObject): string {
  const keys = Object.keys(labels ?? {}).filter((key) => key.startsWith(ROLE));
  return keys.map((key) => key.slice(ROLE.length)).join(",") || NONE;
}

function readyContainers(pod: KubeObject): string {
  const { length } = listAt(pod, "spec.containers");
  return `${isReady(pod) ? length : 0}/${length}`;
}

function podStatus(pod: KubeObject): string {
  if (pod.metadata.deletionTimestamp) return "Terminating";
  const phase = textAt(pod, "status.phase");
  return phase === "Succeeded" ? "Completed" : phase;
}

function age({ metadata }: KubeObject, now: number): string {
  const seconds = Math.floor((now - Date.parse(metadata.creationTimestamp ?? "")) / SECOND);
  const units = [
    [86_400, "d"],
    [3600, "h"],
    [60, "m"],
  ] as const;
  const [size, unit] = units.find(([length]) => seconds >= 2 * length) ?? [1, "s"];
  return `${Math.floor(seconds / size)}${unit}`;
}
