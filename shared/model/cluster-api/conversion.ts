import { asStored } from "../json/json-values.ts";
import { isJsonObject, type JsonObject } from "../json/merge-patch.ts";
import type { Manifest } from "../object.ts";
import type { FieldPath } from "../problem.ts";

export const VERSIONS = ["v1beta1", "v1beta2"] as const;
export type Version = (typeof VERSIONS)[number];

/** Converts a value to each version. Undefined means that it cannot, and the field is not moved. */
export type Codec = Record<Version, (value: unknown) => unknown>;

/** A field that moved between versions: its dotted path in v1beta1 and in v1beta2. */
export type Move = readonly [v1beta1: string, v1beta2: string, codec?: Codec];

/**
 * All that differs between a kind's two versions. Each key is the path of a map that is in the same
 * place in both, where `*` stands for every item of a list.
 */
export type Moves = Readonly<Record<string, readonly Move[]>>;

export function versionOf({ apiVersion }: Manifest): Version {
  return apiVersion.endsWith("/v1beta2") ? "v1beta2" : "v1beta1";
}

export function convert<T extends Manifest>(moves: Moves, object: T, version: string): T {
  const apiVersion = object.apiVersion.replace(/[^/]*$/, version);
  if (apiVersion === object.apiVersion) return object;

  const converted = { ...asStored(object), apiVersion };
  for (const [place, fields] of Object.entries(moves)) {
    for (const holder of mapsAt(converted, place.split("."))) {
      for (const field of fields) move(holder, field, versionOf(converted));
    }
  }
  return converted;
}

/**
 * The form that survives a round trip: `5m` as `300s`, and no empty maps. Objects are stored in it,
 * so that a write in the other version never looks like a change to the spec.
 */
export function canonical<T extends Manifest>(moves: Moves, object: T): T {
  const version = versionOf(object);
  const other = version === "v1beta1" ? "v1beta2" : "v1beta1";
  return convert(moves, convert(moves, object, other), version);
}

/** Translates a v1beta2 path to the given version, so that errors point into the author's manifest. */
export function pathIn(moves: Moves, version: Version, path: FieldPath): FieldPath {
  if (version === "v1beta2") return path;
  for (const [place, fields] of Object.entries(moves)) {
    const holder = place.split(".");
    if (!startsWith(path, holder)) continue;
    for (const [older, newer] of fields) {
      const moved = [...holder, ...newer.split(".")];
      if (!startsWith(path, moved)) continue;
      return [...path.slice(0, holder.length), ...older.split("."), ...path.slice(moved.length)];
    }
  }
  return path;
}

function startsWith(path: FieldPath, steps: string[]): boolean {
  return steps.every((step, at) => (step === "*" ? at < path.length : step === path[at]));
}

/** The maps at a path, in which `*` stands for every item of a list. */
export function mapsAt(value: unknown, [step, ...rest]: string[]): JsonObject[] {
  if (step === "*") return Array.isArray(value) ? value.flatMap((item) => mapsAt(item, rest)) : [];
  if (!isJsonObject(value)) return [];
  return step === undefined ? [value] : mapsAt(value[step], rest);
}

function move(holder: JsonObject, [older, newer, codec]: Move, version: Version): void {
  const [from, to] = version === "v1beta2" ? [older, newer] : [newer, older];
  const value = take(holder, from.split("."));
  if (value === undefined) return;
  const rewritten = codec ? codec[version](value) : value;
  // A kind with a loose schema can hold anything, and none of it may be lost.
  if (rewritten === undefined || !put(holder, to.split("."), rewritten)) {
    put(holder, from.split("."), value);
  }
}

/** Removes a field, and the maps above it that hold nothing else. */
function take(holder: JsonObject, [name = "", ...rest]: string[]): unknown {
  const child = holder[name];
  if (rest.length === 0) {
    delete holder[name];
    return child;
  }
  if (!isJsonObject(child)) return undefined;
  const value = take(child, rest);
  if (Object.keys(child).length === 0) delete holder[name];
  return value;
}

/** Sets a field, unless something else is in its place. */
function put(holder: JsonObject, [name = "", ...rest]: string[], value: unknown): boolean {
  if (rest.length > 0) {
    const child = (holder[name] ??= {});
    return isJsonObject(child) && put(child, rest, value);
  }
  if (holder[name] !== undefined) return false;
  holder[name] = value;
  return true;
}
