import { SERVER_SET_METADATA } from "../../model/admission/metadata.ts";
import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";

/** The part of a Swagger 2.0 schema that says how to merge. With nothing set, it takes any value. */
export interface MergeSchema {
  type?: "object" | "array";
  properties?: Record<string, MergeSchema>;
  additionalProperties?: MergeSchema;
  items?: MergeSchema;
  [extension: `x-${string}`]: unknown;
}

const LIST_TYPE = "x-kubernetes-list-type";
const LIST_KEYS = "x-kubernetes-list-map-keys";
const MAP_TYPE = "x-kubernetes-map-type";
/** Without it, Argo CD fails on an object with a field that is not listed. */
export const KEEPS_UNKNOWN = { "x-kubernetes-preserve-unknown-fields": true };

/** All that an exported object's metadata can hold, beside the two lists. */
const METADATA_FIELDS = ["name", "namespace", "labels", "annotations", ...SERVER_SET_METADATA];

/** A Rollout's schema passes a pod's other fields on unread, but kubectl refuses any that is not listed. */
const POD_FIELDS = `activeDeadlineSeconds affinity automountServiceAccountToken dnsConfig dnsPolicy
  enableServiceLinks ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname
  hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os overhead preemptionPolicy
  priority priorityClassName readinessGates resourceClaims resources restartPolicy runtimeClassName
  schedulerName schedulingGates securityContext serviceAccount serviceAccountName setHostnameAsFQDN
  shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations
  topologySpreadConstraints volumes`
  .split(/\s+/)
  .map((name): [string, undefined] => [name, undefined]);

const METADATA = objectOf({
  ...Object.fromEntries(METADATA_FIELDS.map((name) => [name, {}])),
  finalizers: { type: "array", items: {}, [LIST_TYPE]: "set" },
  ownerReferences: {
    type: "array",
    items: { type: "object", [MAP_TYPE]: "atomic" },
    [LIST_TYPE]: "map",
    [LIST_KEYS]: ["uid"],
  },
});

/**
 * Reduces a kind's OpenAPI v3 schema to what Argo CD needs to work out a server-side apply. kubectl
 * checks the items of a List against the result, and would refuse what Slipway repairs or only warns
 * of, so fields are listed only on the way to a list or a map that does not merge in the default way.
 */
export function mergeSchemaOf({ properties }: JsonObject): MergeSchema {
  const fields = Object.entries(reducedFields(properties)).map(([name, each]) => [
    name,
    each ?? {},
  ]);
  return objectOf({ ...Object.fromEntries(fields), metadata: METADATA, status: {} });
}

/** Undefined if every map in it merges by key, and every list is replaced whole. */
function reduced(schema: unknown): MergeSchema | undefined {
  if (!isJsonObject(schema)) return undefined;
  const { [LIST_TYPE]: listType, [LIST_KEYS]: keys, items, properties } = schema;
  if (listType === "set") return { type: "array", items: {}, [LIST_TYPE]: listType };
  if (listType === "map") {
    return { type: "array", items: reduced(items) ?? {}, [LIST_TYPE]: listType, [LIST_KEYS]: keys };
  }
  if (schema[MAP_TYPE] === "atomic") return { type: "object", [MAP_TYPE]: "atomic" };

  const fields = Object.entries(reducedFields(properties));
  if (fields.some(([, each]) => each)) {
    if (fields.some(([name]) => name === "containers")) fields.unshift(...POD_FIELDS);
    return objectOf(Object.fromEntries(fields.map(([name, each]) => [name, each ?? {}])));
  }
  const additionalProperties = reduced(schema["additionalProperties"]);
  return additionalProperties && { type: "object", additionalProperties };
}

function reducedFields(properties: unknown): Record<string, MergeSchema | undefined> {
  const entries = Object.entries(isJsonObject(properties) ? properties : {});
  return Object.fromEntries(entries.map(([name, schema]) => [name, reduced(schema)]));
}

function objectOf(properties: Record<string, MergeSchema>): MergeSchema {
  return { type: "object", properties, ...KEEPS_UNKNOWN };
}
