import { valueAt } from "../../shared/model/json/json-values.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { currentCondition } from "./conditions.ts";
import { textAt } from "./fields.ts";
import { endpointOf } from "./network.ts";

/** What a reader of a Cluster looks for first, in either API version. */
export function clusterFacts(cluster: StoredObject): Record<string, string> {
  const first = (...paths: string[]): string => firstText(valueAt(cluster, "spec.topology"), paths);
  const reference = (path: string): string =>
    `${textAt(cluster, `${path}.kind`)} ${textAt(cluster, `${path}.name`)}`.trim();
  return {
    Class: [first("classRef.namespace", "classNamespace"), first("classRef.name", "class")]
      .filter(Boolean)
      .join("/"),
    Version: first("version"),
    Phase: textAt(cluster, "status.phase"),
    "API endpoint": endpointOf(cluster),
    Infrastructure: reference("spec.infrastructureRef"),
    "Control plane": reference("spec.controlPlaneRef"),
  };
}

export const MADE_TITLES = ["KIND", "NAME", "REPLICAS", "VERSION", "READY"];

export function madeRow(object: StoredObject): string[] {
  return [
    object.kind,
    object.metadata.name,
    textAt(object, "spec.replicas"),
    firstText(object, ["spec.version", "spec.template.spec.version"]),
    currentCondition(object, "Ready")?.status ?? "",
  ];
}

function firstText(root: unknown, paths: string[]): string {
  return paths.map((path) => textAt(root, path)).find(Boolean) ?? "";
}
