import { z } from "zod";
import { CHANGED_BY, LAST_RENDERED } from "../annotations.ts";
import type { Metadata } from "../object.ts";
import type { FieldPath, Problem } from "../problem.ts";
import { LAST_APPLIED } from "./apply-record.ts";
import { MAX_ANNOTATION_BYTES } from "./limits.ts";
import { checkShape } from "./shape.ts";

export const DEFAULT_NAMESPACE = "default";

/** What a server writes. An exported object has these, and admission leaves them out. */
export const SERVER_SET_METADATA: readonly string[] = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "managedFields",
  "selfLink",
  "generateName",
];

/** Each costs a row in the reverse index. */
const MAX_OWNERS = 100;
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const WORD = /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;
const ENDS = "and start and end with a letter or digit";
const NAME_RULE = `must be at most 253 lower-case letters, digits, "-" or ".", ${ENDS}`;
const NAMESPACE_RULE = `must be at most 63 lower-case letters, digits or "-", ${ENDS}`;
const WORD_RULE = `must be at most 63 letters, digits, "-", "_" or ".", ${ENDS}`;
const KEY_RULE = `${WORD_RULE}, after an optional prefix such as "example.com/"`;

const text = z.string().min(1);
const texts = z.record(z.string(), z.string());
const ownerReference = z.strictObject({
  apiVersion: text,
  kind: text,
  name: text,
  uid: text,
  controller: z.boolean().optional(),
  blockOwnerDeletion: z.boolean().optional(),
});
const envelope = z.object({
  metadata: z.strictObject({
    ...Object.fromEntries(SERVER_SET_METADATA.map((name) => [name, z.unknown().optional()])),
    name: z.string(),
    namespace: z.string().optional(),
    labels: texts.optional(),
    annotations: texts.optional(),
    finalizers: z.array(z.string()).optional(),
    ownerReferences: z.array(ownerReference).max(MAX_OWNERS).optional(),
  }),
});

export function isName(name: string): boolean {
  return name.length <= 253 && name.split(".").every((part) => DNS_LABEL.test(part));
}

export function isNamespace(namespace: string): boolean {
  return namespace.length <= 63 && DNS_LABEL.test(namespace);
}

/** Checks metadata by Kubernetes' rules, and returns the part that is the user's to set. */
export function checkMetadata(
  given: unknown,
  namespaced: boolean,
): { metadata: Metadata | undefined; problems: Problem[] } {
  const { value, problems } = checkShape(envelope, { metadata: given ?? {} });
  if (!value) return { metadata: undefined, problems };

  const { name, namespace, labels, finalizers, ownerReferences } = value.metadata;
  const { [CHANGED_BY]: _, ...annotations } = value.metadata.annotations ?? {};
  const metadata: Metadata = { name };
  if (namespaced) metadata.namespace = namespace || DEFAULT_NAMESPACE;
  if (labels && Object.keys(labels).length > 0) metadata.labels = labels;
  if (Object.keys(annotations).length > 0) metadata.annotations = annotations;
  if (finalizers?.length) metadata.finalizers = finalizers;
  if (ownerReferences?.length) metadata.ownerReferences = ownerReferences;
  return { metadata, problems: [...problems, ...brokenRules(metadata)] };
}

function* brokenRules(metadata: Metadata): Generator<Problem> {
  const { name, namespace, labels = {}, annotations = {}, finalizers = [] } = metadata;
  if (!isName(name)) yield problem(["name"], NAME_RULE);
  if (namespace && !isNamespace(namespace)) yield problem(["namespace"], NAMESPACE_RULE);
  for (const [key, value] of Object.entries(labels)) {
    if (!isQualifiedName(key)) yield problem(["labels", key], `the key ${KEY_RULE}`);
    if (value !== "" && !isLabelWord(value))
      yield problem(["labels", key], `the value ${WORD_RULE}`);
  }
  for (const key of Object.keys(annotations)) {
    if (!isQualifiedName(key.toLowerCase()))
      yield problem(["annotations", key], `the key ${KEY_RULE}`);
  }
  // These records grow with the object, and must never be why it is refused.
  const { [LAST_APPLIED]: _applied, [LAST_RENDERED]: _rendered, ...counted } = annotations;
  const size = Buffer.byteLength(Object.entries(counted).flat().join(""));
  if (size > MAX_ANNOTATION_BYTES) {
    yield problem(["annotations"], `must total at most ${MAX_ANNOTATION_BYTES} bytes, not ${size}`);
  }
  for (const [index, finalizer] of finalizers.entries()) {
    if (!isQualifiedName(finalizer)) yield problem(["finalizers", index], KEY_RULE);
  }
}

function problem(path: FieldPath, message: string): Problem {
  return { path: ["metadata", ...path], message };
}

export function isLabelWord(word: string): boolean {
  return word.length <= 63 && WORD.test(word);
}

export function isQualifiedName(key: string): boolean {
  const slash = key.indexOf("/");
  return isLabelWord(key.slice(slash + 1)) && (slash < 0 || isName(key.slice(0, slash)));
}
