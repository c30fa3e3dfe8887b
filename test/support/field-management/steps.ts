import fc from "fast-check";
import { unionOf } from "../../../shared/model/field-management/field-set.ts";
import { fromFieldsV1, toFieldsV1 } from "../../../shared/model/field-management/fields-v1.ts";
import { fieldAt } from "../../../shared/model/json/json-values.ts";
import { mergePatch, patchAt, type JsonObject } from "../../../shared/model/json/merge-patch.ts";
import type { StoredObject } from "../../../shared/model/object.ts";
import type { Sample, Slot } from "./samples.ts";

export interface Write {
  method: string;
  type: string;
  /** What follows the object's path. */
  suffix: string;
  body: unknown;
}

/** Each server is sent the write that follows from its own copy of the object. */
export type Step = (live: StoredObject) => Write;

const APPLY = "application/apply-patch+yaml";
const MERGE = "application/merge-patch+json";
const JSON_PATCH = "application/json-patch+json";

const manager = fc.constantFrom("ann", "bob", "cy");
const rarely = fc.constantFrom(false, false, false, false, false, true);

const patch = (type: string, suffix: string, body: unknown): Write => ({
  method: "PATCH",
  type,
  suffix,
  body,
});

/** A few of the slots, with values. */
function fragmentOf(slots: Slot[]): fc.Arbitrary<JsonObject> {
  const filled = ([path, values]: Slot) => values.map((value) => patchAt(path, value));
  return fc
    .subarray(slots, { maxLength: Math.min(6, slots.length) })
    .chain((chosen) => fc.tuple(...chosen.map(filled)))
    .map((parts) => JSON.parse(JSON.stringify(parts.reduce(mergePatch, {}))));
}

/** No step removes the replicas: Slipway would keep the count, and the bare CRD has no default. */
const REPLICAS = ["spec", "replicas"];

function appliedReplicas(live: StoredObject, name: string): JsonObject {
  const applied = live.metadata.managedFields?.find(
    (entry) => entry.manager === name && entry.operation === "Apply" && !entry.subresource,
  );
  const ownsReplicas = fieldAt(applied?.fieldsV1, ["f:spec", "f:replicas"]);
  return ownsReplicas ? patchAt(REPLICAS, fieldAt(live, REPLICAS)) : {};
}

function applies(identity: JsonObject, slots: Slot[], subresource = ""): fc.Arbitrary<Step> {
  const choices = fc.tuple(fragmentOf(slots), manager, fc.boolean(), rarely);
  return choices.map(([fragment, name, force, dryRun]) => {
    const query = `?fieldManager=${name}&force=${force}${dryRun ? "&dryRun=All" : ""}`;
    return (live) => {
      const kept = subresource ? {} : appliedReplicas(live, name);
      return patch(APPLY, subresource + query, [kept, fragment].reduce(mergePatch, identity));
    };
  });
}

/** Where a first apply is to a subresource, Kubernetes leaves the rest unowned and Slipway does not. */
function whileTracked(step: Step): Step {
  return (live) => (live.metadata.managedFields ? step(live) : stopTracking(live));
}

/** Sets some slots and removes one, by a PUT or by each kind of patch. */
function updates(slots: Slot[], subresource = ""): fc.Arbitrary<Step> {
  const way = fc.constantFrom("put", "merge", "json");
  const choices = fc.tuple(fragmentOf(slots), fc.constantFrom(...slots), manager, way);
  return choices.map(([fragment, [removed], name, how]) => (live) => {
    const suffix = `${subresource}?fieldManager=${name}`;
    const canRemove = fieldAt(live, removed) !== undefined && removed.join() !== REPLICAS.join();
    if (how === "json") {
      const removal = { op: "remove", path: `/${removed.join("/")}` };
      return patch(JSON_PATCH, suffix, canRemove ? [removal] : []);
    }
    const change = canRemove ? withNullAt(fragment, removed) : fragment;
    if (how === "merge") return patch(MERGE, suffix, change);
    // Slipway keeps the finalizers of a PUT that has none.
    const next = mergePatch(live, change);
    const metadata = { finalizers: [], ...(next["metadata"] as object) };
    return { method: "PUT", type: "application/json", suffix, body: { ...next, metadata } };
  });
}

function withNullAt(map: JsonObject, [name, ...rest]: string[]): JsonObject {
  const inner = (map[name!] ?? {}) as JsonObject;
  return { ...map, [name!]: rest.length > 0 ? withNullAt(inner, rest) : null };
}

/** No apply: kube-apiserver answers 500 to many that go to a custom resource's scale. */
const scales = manager.map((name): Step => (live) => {
  const replicas = (Number(fieldAt(live, REPLICAS)) % 3) + 1;
  return patch(MERGE, `/scale?fieldManager=${name}`, { spec: { replicas } });
});

/** It also ends a pause, which Slipway alone would keep from `before-first-apply`. */
const stopTracking: Step = (live) => {
  const resumed = fieldAt(live, ["spec", "paused"]) ? { spec: { paused: false } } : {};
  return patch(MERGE, "?fieldManager=ann", { metadata: { managedFields: [{}] }, ...resumed });
};

/** As kubectl and Flux do: a manager's updates become what it last applied. */
const handOvers = manager.map((name): Step => (live) => {
  const entries = live.metadata.managedFields ?? [];
  const isOwn = (entry) => entry.manager === name && !entry.subresource;
  const own = entries.filter(isOwn);
  const fieldsV1 = toFieldsV1(unionOf(own.map((entry) => fromFieldsV1(entry.fieldsV1)!)));
  const applied = { ...own[0], operation: "Apply", fieldsV1 };
  const value = [...entries.filter((entry) => !isOwn(entry)), applied];
  const hasUpdates = own.some(({ operation }) => operation === "Update");
  const operations = hasUpdates ? [{ op: "replace", path: "/metadata/managedFields", value }] : [];
  return patch(JSON_PATCH, `?fieldManager=${name}`, operations);
});

/** The write that creates an object, and those that follow. */
export function sequenceOf(sample: Sample, name: string, seed: number, length: number) {
  const { apiVersion, kind, base, slots, statusSlots } = sample;
  const identity = { apiVersion, kind, metadata: { name } };
  const ofSubresources = statusSlots
    ? [applies(identity, statusSlots, "/status"), updates(statusSlots, "/status"), scales]
    : [];
  const step = fc.oneof(
    { weight: 24, arbitrary: applies(identity, slots) },
    { weight: 10, arbitrary: updates(slots) },
    { weight: 2, arbitrary: handOvers },
    { weight: 1, arbitrary: fc.constant(stopTracking) },
    ...ofSubresources.map((arbitrary) => ({ weight: 4, arbitrary: arbitrary.map(whileTracked) })),
  );
  const body = mergePatch(identity, base as JsonObject);
  const create: Write =
    seed % 2
      ? patch(APPLY, "?fieldManager=base", body)
      : { method: "POST", type: "application/json", suffix: "?fieldManager=base", body };
  return { create, steps: fc.sample(fc.noBias(step), { seed, numRuns: length }) };
}
