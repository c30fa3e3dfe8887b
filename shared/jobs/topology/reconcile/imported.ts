import { isDeepStrictEqual } from "node:util";
import { CLASS_FIELDS } from "../../../model/import/topology.ts";
import { fieldAt } from "../../../model/json/json-values.ts";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";
import { parseObject } from "../../../model/json/parse-object.ts";
import type { Manifest } from "../../../model/object.ts";
import { isNamedList } from "./merge.ts";
import { defaultedSpec, withoutUnset } from "./upstream-form.ts";

/** One place in an object, in each of the four forms that are compared. */
interface Place {
  /** What Cluster API's topology had set, as FieldsV1. */
  fields: unknown;
  live: unknown;
  wanted: unknown;
  /** `wanted`, with upstream's defaults. */
  defaulted: unknown;
}

/**
 * Stands in for the last rendering of an object that Slipway has not rendered yet: what is wanted
 * now, and what else the class had set at the source. Those fields are then removed as any other.
 */
export function renderedAtSource(live: Manifest, wanted: JsonObject): JsonObject {
  const record = parseObject(live.metadata.annotations?.[CLASS_FIELDS]);
  if (!record) return wanted;
  const metadata = {
    "f:labels": fieldAt(record, ["f:metadata", "f:labels"]),
    "f:annotations": fieldAt(record, ["f:metadata", "f:annotations"]),
  };
  const fields = { "f:metadata": metadata, "f:spec": record["f:spec"] };
  const defaulted = { spec: defaultedSpec(live, wanted["spec"]) };
  return withDropped({ fields, live, wanted, defaulted }, "") as JsonObject;
}

function withDropped(place: Place, name: string): unknown {
  const { fields, live, wanted, defaulted } = place;
  if (!isJsonObject(fields) || live === undefined) return wanted;
  const names = Object.keys(fields).flatMap((key) => /^f:(.*)/s.exec(key)?.[1] ?? []);
  if (isJsonObject(live) && names.length > 0) return mapWithDropped(place, names);
  if (isNamedList(name, live) && isNamedList(name, wanted)) {
    return listWithDropped(fields, { live, wanted, defaulted: [defaulted].flat() });
  }
  if (wanted !== undefined && !(name === "sshPublicKey" && wanted === "")) return wanted;
  const given = withoutUnset(live, name);
  const isDefault = given === undefined || isDeepStrictEqual(given, withoutUnset(defaulted, name));
  return isDefault ? wanted : live;
}

function mapWithDropped({ fields, live, wanted, defaulted }: Place, names: string[]): unknown {
  const dropped = names.flatMap((name) => {
    const inner = {
      fields: fieldAt(fields, [`f:${name}`]),
      live: fieldAt(live, [name]),
      wanted: fieldAt(wanted, [name]),
      defaulted: fieldAt(defaulted, [name]),
    };
    const value = withDropped(inner, name);
    return value === inner.wanted ? [] : [[name, value] as const];
  });
  return dropped.length > 0 ? { ...Object(wanted), ...Object.fromEntries(dropped) } : wanted;
}

function listWithDropped(
  fields: JsonObject,
  lists: Record<"live" | "wanted" | "defaulted", unknown[]>,
): unknown[] {
  const named = (list: unknown[], name: unknown): unknown =>
    list.find((item) => fieldAt(item, ["name"]) === name);
  const placeOf = (item: unknown): Place => {
    const name = fieldAt(item, ["name"]);
    return {
      fields: fields[`k:${JSON.stringify({ name })}`],
      live: named(lists.live, name),
      wanted: named(lists.wanted, name),
      defaulted: named(lists.defaulted, name),
    };
  };
  const removed = lists.live.map(placeOf).filter((each) => each.fields && !each.wanted);
  return [
    ...lists.wanted.map((item) => withDropped(placeOf(item), "")),
    ...removed.map(({ live }) => live),
  ];
}
