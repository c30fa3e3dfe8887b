import { admit } from "../../shared/model/admission/admit.ts";
import { identify } from "../../shared/model/admission/identify.ts";
import { DEFAULT_NAMESPACE, isName, isNamespace } from "../../shared/model/admission/metadata.ts";
import { appliedTo } from "../../shared/model/admission/three-way.ts";
import { kinds } from "../../shared/kinds.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { describeKey, type Manifest, type StoredObject } from "../../shared/model/object.ts";
import type { Address } from "../client/client.ts";
import type { Diagnostic } from "../manifests/diagnostic.ts";
import type { Entry, ParsedFiles } from "../manifests/entries.ts";
import type { Provenance } from "../manifests/read.ts";
import { draftRank } from "./order.ts";

/** An object from the files with a valid kind and name, and so an address in the API. */
export interface Draft {
  address: Address;
  manifest: Manifest;
  entry: Entry;
}

export interface Drafts extends Partial<Provenance> {
  /** In the order in which to write them. */
  drafts: Draft[];
  /** The problems that do not depend on what the server has stored. */
  problems: Diagnostic[];
}

export function draftsOf(reading: ParsedFiles): Drafts {
  const problems = [...reading.problems];
  const drafts = new Map<string, Draft>();
  for (const entry of reading.entries) {
    const address = addressOf(entry);
    const first = address && drafts.get(labelOf(address));
    if (address && !first) {
      drafts.set(labelOf(address), { address, entry, manifest: entry.value as Manifest });
      continue;
    }
    if (first) problems.push(duplicate(entry, first));
    problems.push(...admissionProblems(entry, entry.value));
  }
  const sorted = [...drafts.values()].toSorted((a, b) => draftRank(a) - draftRank(b));
  return { drafts: sorted, problems };
}

/** The server's own checks, run here. An update is checked together with the stored object. */
export function checkDraft({ entry, manifest }: Draft, live?: StoredObject): Diagnostic[] {
  const object = live ? appliedTo(kinds, manifest, live) : manifest;
  return admissionProblems(entry, object, live);
}

/** Everything that is wrong with the files, if none of their objects is stored yet. */
export function problemsAsNew({ drafts, problems }: Drafts): Diagnostic[] {
  return [...problems, ...drafts.flatMap((draft) => checkDraft(draft))];
}

export function labelOf({ kind: { group, kind }, namespace, name }: Address): string {
  return describeKey({ group, kind, namespace, name });
}

export function isClassOrTemplate({ kind: { group, kind } }: Address): boolean {
  return group.endsWith("cluster.x-k8s.io") && /^ClusterClass$|Template$/.test(kind);
}

function admissionProblems(entry: Entry, object: unknown, live?: StoredObject): Diagnostic[] {
  const admission = admit(kinds, object, live);
  const problems = admission.ok ? [] : admission.problems;
  return problems.filter((one) => !entry.isFollowOn(one)).map((one) => entry.place(one));
}

function addressOf({ value }: Entry): Address | undefined {
  const { kind, problems } = identify(kinds, value);
  const name = valueAt(value, "metadata.name");
  const given = valueAt(value, "metadata.namespace") ?? "";
  if (!kind || problems.length > 0 || typeof name !== "string" || !isName(name)) return undefined;
  if (typeof given !== "string") return undefined;
  const namespace = kind.namespaced ? given || DEFAULT_NAMESPACE : "";
  if (namespace && !isNamespace(namespace)) return undefined;
  return { kind, namespace, name, apiVersion: String(value["apiVersion"]) };
}

function duplicate(entry: Entry, first: Draft): Diagnostic {
  const path = ["metadata", "name"];
  const { file, line } = first.entry.place({ path, message: "" });
  const message = `${labelOf(first.address)} is already defined at ${file}:${line}; keep one`;
  return entry.place({ path, message });
}
