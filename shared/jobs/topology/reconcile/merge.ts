import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";

/** The lists of an AzureCluster that merge by name, as they do under CAPZ. Others are replaced. */
const NAMED_LISTS = ["subnets", "securityRules"];

const SHARED_MAPS = ["labels", "annotations", "additionalTags", "networkSpec", "securityGroup"];

type Named = JsonObject & { name: string };

/**
 * The live object with the fields that are wanted now, and without those that were wanted last
 * time and no longer are. Whatever anyone else has added stays, defaults included.
 */
export function mergeRendered(last: JsonObject, wanted: JsonObject, live: JsonObject): JsonObject {
  const fields = new Map(Object.entries(live));
  for (const [name, was] of Object.entries(last)) {
    if (Object.hasOwn(wanted, name)) continue;
    const is = fields.get(name);
    const rest = withoutRendered(name, was, is);
    if (rest === undefined) fields.delete(name);
    else fields.set(name, rest);
  }
  for (const [name, value] of Object.entries(wanted)) {
    const was = Object.hasOwn(last, name) ? last[name] : undefined;
    fields.set(name, mergeField(name, was, value, fields.get(name)));
  }
  return Object.fromEntries(fields);
}

function mergeField(name: string, last: unknown, wanted: unknown, live: unknown): unknown {
  if (isJsonObject(wanted) && isJsonObject(live)) {
    return mergeRendered(isJsonObject(last) ? last : {}, wanted, live);
  }
  if (isNamedList(name, wanted) && isNamedList(name, live)) {
    return mergeByName(isNamedList(name, last) ? last : [], wanted, live);
  }
  return isDeepStrictEqual(last, wanted) && covers(live, wanted) ? live : wanted;
}

/**
 * What remains of a field that is no longer rendered. A map is removed whole, or the defaults
 * inside it could keep a resource such as a Bastion alive. Only named lists and shared maps keep
 * the entries that others added.
 */
function withoutRendered(name: string, last: unknown, live: unknown): unknown {
  if (isNamedList(name, last) && isNamedList(name, live)) {
    const rest = mergeByName(last, [], live);
    return rest.length > 0 ? rest : undefined;
  }
  return SHARED_MAPS.includes(name) && isJsonObject(last) && isJsonObject(live)
    ? mergeRendered(last, {}, live)
    : undefined;
}

function mergeByName(last: Named[], wanted: Named[], live: Named[]): JsonObject[] {
  const named = (list: Named[], name: string): Named | undefined =>
    list.find((item) => item.name === name);
  const kept = live.flatMap((item) => {
    const [was, is] = [named(last, item.name), named(wanted, item.name)];
    if (is) return [mergeRendered(was ?? {}, is, item)];
    return was ? [] : [item];
  });
  return [...kept, ...wanted.filter(({ name }) => !named(live, name))];
}

export function isNamedList(name: string, value: unknown): value is Named[] {
  return (
    NAMED_LISTS.includes(name) &&
    Array.isArray(value) &&
    value.every((item) => isJsonObject(item) && typeof item["name"] === "string")
  );
}

/**
 * Whether the live value is the wanted one, with at most some fields filled in. `omitsEmpty` is for
 * one that a Go program has stored, which leaves out empty values and may fill in empty text, as
 * CAPZ does `sshPublicKey`.
 */
export function covers(live: unknown, wanted: unknown, omitsEmpty = false): boolean {
  if (omitsEmpty && wanted === "") return true;
  if (omitsEmpty && live === undefined) {
    if (isJsonObject(wanted)) return covers({}, wanted, true);
    return ["[]", "false", "0"].includes(JSON.stringify(wanted));
  }
  if (Array.isArray(wanted) && Array.isArray(live)) {
    return (
      live.length === wanted.length && wanted.every((item, i) => covers(live[i], item, omitsEmpty))
    );
  }
  if (isJsonObject(wanted) && isJsonObject(live)) {
    return Object.entries(wanted).every(([name, value]) => covers(live[name], value, omitsEmpty));
  }
  return live === wanted;
}
