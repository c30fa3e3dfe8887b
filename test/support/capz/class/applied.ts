import { CREATED } from "../objects.ts";

/** The lists of these objects that upstream's CRDs merge by key, and the maps that they do not merge. */
const KEYS: Record<string, string[]> = {
  subnets: ["name"],
  extraArgs: ["name", "value"],
  kubeletExtraArgs: ["name", "value"],
};
const ATOMIC = ["selector", "identityRef"];

/** The `managedFields` that the topology controller's server-side apply of this intent leaves. */
export function appliedByTopology(apiVersion: string, intent: object) {
  const manager = { manager: "capi-topology", operation: "Apply", apiVersion, time: CREATED };
  return [{ ...manager, fieldsType: "FieldsV1" as const, fieldsV1: fieldsOf(intent) }];
}

function fieldsOf(value: unknown, name = ""): Record<string, unknown> {
  if (typeof value !== "object" || !value || ATOMIC.includes(name)) return {};
  if (!Array.isArray(value)) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    return Object.fromEntries(fields.map(([key, field]) => [`f:${key}`, fieldsOf(field, key)]));
  }
  const keys = KEYS[name];
  if (!keys) return {};
  return Object.fromEntries(
    value.map((item) => [`k:${JSON.stringify(item, keys)}`, { ".": {}, ...fieldsOf(item) }]),
  );
}
