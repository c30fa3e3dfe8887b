/** `bytes` become base64, as in JSON. What only a server sets is `ignored`. */
export type FieldType = "string" | "bytes" | "bool" | "integer" | "ignored" | Message;
export type Field = readonly [name: string, type: FieldType, repeats?: "list" | "map"];

/** A message's fields, by the numbers that Kubernetes gives them. */
export interface Message {
  readonly [number: number]: Field;
}

export const ENVELOPE: Message = {
  1: ["typeMeta", { 1: ["apiVersion", "string"], 2: ["kind", "string"] }],
  2: ["raw", "bytes"],
  3: ["contentEncoding", "string"],
  4: ["contentType", "ignored"],
};

const OWNER_REFERENCE: Message = {
  1: ["kind", "string"],
  3: ["name", "string"],
  4: ["uid", "string"],
  5: ["apiVersion", "string"],
  6: ["controller", "bool"],
  7: ["blockOwnerDeletion", "bool"],
};

const METADATA: Message = {
  1: ["name", "string"],
  2: ["generateName", "string"],
  3: ["namespace", "string"],
  4: ["selfLink", "ignored"],
  5: ["uid", "string"],
  6: ["resourceVersion", "string"],
  7: ["generation", "ignored"],
  8: ["creationTimestamp", "ignored"],
  9: ["deletionTimestamp", "ignored"],
  10: ["deletionGracePeriodSeconds", "ignored"],
  11: ["labels", "string", "map"],
  12: ["annotations", "string", "map"],
  13: ["ownerReferences", OWNER_REFERENCE, "list"],
  14: ["finalizers", "string", "list"],
  17: ["managedFields", "ignored"],
};

const SECRET: Message = {
  1: ["metadata", METADATA],
  2: ["data", "bytes", "map"],
  3: ["type", "string"],
  4: ["stringData", "string", "map"],
  5: ["immutable", "bool"],
};

const CONFIG_MAP: Message = {
  1: ["metadata", METADATA],
  2: ["data", "string", "map"],
  3: ["binaryData", "bytes", "map"],
  4: ["immutable", "bool"],
};

const NAMESPACE: Message = {
  1: ["metadata", METADATA],
  2: ["spec", { 1: ["finalizers", "string", "list"] }],
  3: ["status", "ignored"],
};

const DELETE_OPTIONS: Message = {
  1: ["gracePeriodSeconds", "integer"],
  2: ["preconditions", { 1: ["uid", "string"], 2: ["resourceVersion", "string"] }],
  3: ["orphanDependents", "bool"],
  4: ["propagationPolicy", "string"],
  5: ["dryRun", "string", "list"],
};

const RESOURCE_ATTRIBUTES: Message = {
  1: ["namespace", "string"],
  2: ["verb", "string"],
  3: ["group", "string"],
  4: ["version", "string"],
  5: ["resource", "string"],
  6: ["subresource", "string"],
  7: ["name", "string"],
  8: ["fieldSelector", "ignored"],
  9: ["labelSelector", "ignored"],
};

const ACCESS_REVIEW_SPEC: Message = {
  1: ["resourceAttributes", RESOURCE_ATTRIBUTES],
  2: ["nonResourceAttributes", { 1: ["path", "string"], 2: ["verb", "string"] }],
};

function review(spec: Message): Message {
  return { 1: ["metadata", "ignored"], 2: ["spec", spec], 3: ["status", "ignored"] };
}

/** By kind. Only Kubernetes' built-in kinds have a protobuf form. */
export const MESSAGES: ReadonlyMap<unknown, Message> = new Map([
  ["Secret", SECRET],
  ["ConfigMap", CONFIG_MAP],
  ["Namespace", NAMESPACE],
  ["DeleteOptions", DELETE_OPTIONS],
  ["SelfSubjectAccessReview", review(ACCESS_REVIEW_SPEC)],
  ["SelfSubjectRulesReview", review({ 1: ["namespace", "string"] })],
  ["SelfSubjectReview", { 1: ["metadata", "ignored"], 2: ["status", "ignored"] }],
]);
