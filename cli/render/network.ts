import { describeKey, keyOf, type StoredObject } from "../../shared/objects/object.ts";
import type { Colors } from "../terminal.ts";
import { isObserved } from "./conditions.ts";
import { listAt, textAt } from "./fields.ts";
import { indent, printable, table } from "./text.ts";

export function endpointOf(object: StoredObject): string {
  const host = textAt(object, "spec.controlPlaneEndpoint.host");
  return host && `${host}:${textAt(object, "spec.controlPlaneEndpoint.port")}`;
}

/** The Azure resources behind an object. Empty when it has none. */
export function resourceTable(object: StoredObject): string[] {
  const rows = listAt(object, "status.network.resources").map((resource) => [
    textAt(resource, "type").split("/").at(-1) ?? "",
    textAt(resource, "name"),
    textAt(resource, "resourceGroup"),
    textAt(resource, "state"),
    textAt(resource, "ownership") === "Foreign" ? "no, only used" : "yes",
    textAt(resource, "address"),
  ]);
  if (rows.length === 0) return [];
  return table([["TYPE", "NAME", "GROUP", "STATE", "OWNED", "ADDRESS"], ...rows]);
}

/** What an object that has become ready gives its user. */
export function renderResult(object: StoredObject, colors: Colors): string[] {
  const endpoint = endpointOf(object);
  const resources = resourceTable(object);
  return [
    "",
    colors.bold(`${printable(describeKey(keyOf(object)))} is ready.`),
    ...(isObserved(object) ? ["Slipway only observes it, and writes nothing to Azure."] : []),
    ...(endpoint ? [`API endpoint: ${colors.cyan(printable(endpoint))}`] : []),
    ...(resources.length > 0 ? ["", ...indent(resources)] : []),
  ];
}
