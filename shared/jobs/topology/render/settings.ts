import { fieldAt } from "../../../model/json/json-values.ts";
import { isJsonObject, type JsonObject, mergePatch } from "../../../model/json/merge-patch.ts";
import type { MachineSettings } from "../model.ts";
import { convert, type Move, type Version } from "../../../model/cluster-api/conversion.ts";

/** A topology's settings win field by field, but a rollout strategy only makes sense as a whole. */
export function mergeSettings(ofClass: MachineSettings, own: MachineSettings): MachineSettings {
  const hasStrategy = fieldAt(own, ["rollout", "strategy"]) !== undefined;
  return mergePatch(hasStrategy ? { ...ofClass, rollout: undefined } : ofClass, own);
}

/** Converts settings from v1beta2 to the given API version. */
export function convertSettings(
  version: Version,
  moves: readonly Move[],
  spec: JsonObject,
): JsonObject {
  const holder = { apiVersion: "settings/v1beta2", kind: "", metadata: { name: "" }, spec };
  return convert({ spec: moves }, holder, version).spec;
}

/** The map at a path, or an empty one. */
export function mapAt(root: unknown, ...path: string[]): JsonObject {
  const value = fieldAt(root, path);
  return isJsonObject(value) ? value : {};
}

/** A group without its undefined fields, or undefined if that leaves none. */
export function unlessEmpty(group: JsonObject): JsonObject | undefined {
  const fields = Object.entries(group).filter(([, value]) => value !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}
