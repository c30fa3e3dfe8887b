import { DELETION_POLICY, isProtected, withAnnotation } from "../../../model/annotations.ts";
import { fieldAt } from "../../../model/json/json-values.ts";
import { mergePatch, type JsonObject } from "../../../model/json/merge-patch.ts";
import type { Manifest, StoredObject } from "../../../model/object.ts";
import { deploymentOf, isTemplateOrCheck, isDeployment } from "./cluster-objects.ts";

/** Copies do not inherit a template's deletion protection, since every edit replaces them. */
export function withoutCopiedProtection(rendered: Manifest): Manifest {
  if (!isTemplateOrCheck(rendered) || !isProtected(rendered)) return rendered;
  return mergePatch(rendered, {
    metadata: { annotations: { [DELETION_POLICY]: null } },
  }) as Manifest;
}

/** Keeps deletion protection on the live object, unless the topology itself had set it. */
export function keepingProtection(
  merged: JsonObject,
  live: StoredObject,
  lastRendered: JsonObject,
): JsonObject {
  const rendered = fieldAt(lastRendered, ["metadata", "annotations", DELETION_POLICY]);
  if (!isProtected(live) || rendered === "protect") return merged;
  return withAnnotation(merged as Manifest, DELETION_POLICY, "protect");
}

/** A protected deployment stays, and so do its templates. Nothing is deleted twice. */
export function stillToDelete(unwanted: StoredObject[]): StoredObject[] {
  const staying = new Set(unwanted.filter(isDeployment).filter(isProtected).map(deploymentOf));
  return unwanted
    .filter((object) => !isProtected(object) && !staying.has(deploymentOf(object)))
    .filter(({ metadata }) => !metadata.deletionTimestamp);
}
