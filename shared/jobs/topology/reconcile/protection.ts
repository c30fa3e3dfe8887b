import { DELETION_POLICY, isProtected, withAnnotation } from "../../../model/annotations.ts";
import { fieldAt } from "../../../model/json/json-values.ts";
import { mergePatch, type JsonObject } from "../../../model/json/merge-patch.ts";
import type { Manifest, StoredObject } from "../../../model/object.ts";
import { deploymentOf, isAccessory, isDeployment } from "./family.ts";

/** A template's protection is not its copies', which are replaced whenever the template changes. */
export function withoutCopiedProtection(rendered: Manifest): Manifest {
  if (!isAccessory(rendered) || !isProtected(rendered)) return rendered;
  return mergePatch(rendered, {
    metadata: { annotations: { [DELETION_POLICY]: null } },
  }) as Manifest;
}

/** A topology lifts only the protection that it set itself. */
export function keepingProtection(
  merged: JsonObject,
  live: StoredObject,
  lastRendered: JsonObject,
): JsonObject {
  const rendered = fieldAt(lastRendered, ["metadata", "annotations", DELETION_POLICY]);
  if (!isProtected(live) || rendered === "protect") return merged;
  return withAnnotation(merged as Manifest, DELETION_POLICY, "protect");
}

/** A protected deployment stays, and so do its templates. */
export function withoutProtected(deletions: StoredObject[]): StoredObject[] {
  const staying = new Set(deletions.filter(isDeployment).filter(isProtected).map(deploymentOf));
  return deletions.filter((object) => !isProtected(object) && !staying.has(deploymentOf(object)));
}
