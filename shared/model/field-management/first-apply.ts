import { isJsonObject, mergePatch } from "../json/merge-patch.ts";
import type { Kind } from "../kind.ts";
import type { StoredObject } from "../object.ts";
import { sharedWithTopology } from "./class-fields.ts";
import { compare } from "./compare.ts";
import { ownersOf, type Owner } from "./owners.ts";
import { TrackedPart } from "./tracked.ts";

const BEFORE_FIRST_APPLY = "before-first-apply";
/** As a patch that removes them: the fields of a spec in which Cluster API's controllers report. */
const REPORTED = { controlPlaneEndpoint: null, providerID: null, providerIDList: null };

/** An untracked object is tracked from its first apply, which must not silently overwrite it. */
export function ownersBeforeApply(kind: Kind, live: StoredObject, applier: Owner): Owner[] {
  const owners = ownersOf(live);
  if (owners.length > 0) return owners;
  const { apiVersion, time } = applier;
  const ownerOf = (part: TrackedPart): Owner => {
    const { changed: fields } = compare(part.of(undefined), part.of(usersPart(live)));
    return { manager: BEFORE_FIRST_APPLY, operation: "Update", apiVersion, time, fields };
  };
  const main = new TrackedPart(kind, undefined, apiVersion);
  const first = sharedWithTopology(main, live, ownerOf(main));
  const { subresource } = applier;
  if (subresource !== "status") return first;
  return [...first, { ...ownerOf(new TrackedPart(kind, subresource, apiVersion)), subresource }];
}

/**
 * Flux takes over all that `before-first-apply` owns, and then removes what its manifest lacks. That
 * must not be Slipway's finalizer, an object's protection, or what a job has recorded.
 */
function usersPart(live: StoredObject): StoredObject {
  const isUsers = (name: string): boolean => !name.startsWith("slipway.dev/");
  const finalizers = live.metadata.finalizers?.filter(isUsers) ?? [];
  const annotations = Object.entries(live.metadata.annotations ?? {}).filter(([name]) =>
    isUsers(name),
  );
  const metadata = {
    ...live.metadata,
    finalizers: finalizers.length > 0 ? finalizers : undefined,
    annotations: annotations.length > 0 ? Object.fromEntries(annotations) : undefined,
  };
  const spec = isJsonObject(live["spec"]) ? mergePatch(live["spec"], REPORTED) : live["spec"];
  return { ...live, metadata, spec };
}
