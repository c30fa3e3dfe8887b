import { aksKindOf } from "../cluster-api/aks.ts";
import { fieldAt, textAt, valueAt } from "../json/json-values.ts";
import { describeKey, keyOf, type StoredObject } from "../object.ts";
import type { SourceCluster } from "./rules.ts";

// The resources that the AzureASOManaged kinds embed. They are unchecked, and may hold anything.

export function embeddedIn(object: StoredObject): unknown[] {
  const resources = aksKindOf(keyOf(object))?.api === "aso" && valueAt(object, "spec.resources");
  return Array.isArray(resources) ? resources : [];
}

export function annotationOf(embedded: unknown, name: string): string | undefined {
  const value = fieldAt(embedded, ["metadata", "annotations", name]);
  return typeof value === "string" ? value : undefined;
}

/** ASO finds any object of the namespace by name, such as a shared group. Slipway stores none of them. */
export function outsideReferences({ objects }: SourceCluster): string[] {
  const embedded = new Set(
    objects.flatMap(embeddedIn).map((each) => textAt(each, "metadata.name")),
  );
  return objects.flatMap((holder) =>
    embeddedIn(holder)
      .flatMap((resource) => namedIn(valueAt(resource, "spec")))
      .filter(({ name }) => !embedded.has(name))
      .map(
        ({ field, name }) =>
          `${describeKey(keyOf(holder))} has ${field} "${name}", an ASO object that the cluster does not embed; at the source, give its armId instead of its name`,
      ),
  );
}

function namedIn(value: unknown, field = ""): { field: string; name: string }[] {
  if (Array.isArray(value)) return value.flatMap((item) => namedIn(item, field));
  if (typeof value !== "object" || value === null) return [];
  const name = /^owner$|[rR]eferences?$/.test(field) && textAt(value, "name");
  if (name) return [{ field, name }];
  return Object.entries(value).flatMap(([inner, each]) => namedIn(each, inner));
}
