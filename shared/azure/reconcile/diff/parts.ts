import type { ArmBody } from "../../client/arm.ts";
import { listAt, textAt } from "./body.ts";
import { isAmong } from "./compare.ts";
import type { ResourceType } from "../../types/resource-type.ts";

/**
 * A part is something inside a resource that others could have put there just as well: a tag, an
 * entry of a list, an attachment, a setting, a switch. Only a record of having added one lets us remove
 * it later.
 */
export function partName(field: string, name: string): string {
  return `${field}/${name}`.toLowerCase();
}

export function partsOf(type: ResourceType, body: ArmBody): string[] {
  const tags = Object.keys(body.tags ?? {}).map((name) => partName("tags", name));
  const entries = Object.entries(type.lists ?? {}).flatMap(([list, key]) =>
    listAt(body.properties, list).map((entry) => partName(list, textAt(entry, key) ?? "")),
  );
  const singles = singlePartsOf(type, body).map(([field, name]) => partName(field, name));
  return [...tags, ...entries, ...singles];
}

/** The properties that are each one part, with the value that identifies the part. */
export function singlePartsOf(type: ResourceType, body: ArmBody): [field: string, name: string][] {
  const settings = Object.entries(type.settings ?? {}).flatMap(([field, key]) => {
    const name = textAt(body.properties, `${field}.${key}`);
    return name ? [[field, name] satisfies [string, string]] : [];
  });
  const switches = Object.entries(type.switches ?? {}).flatMap(([field, usual]) =>
    body.properties?.[field] === !usual ? [[field, String(!usual)] satisfies [string, string]] : [],
  );
  // Parts are stored, and a secret map may well have a key `id`.
  const secrets = [...(type.secret ?? []), ...(type.writeOnly ?? [])];
  const attachments = attachmentsOf(body).filter(
    ([field]) => !isAmong(`properties.${field}`, secrets),
  );
  return [...attachments, ...settings, ...switches];
}

/** The properties that each point at one other resource, with its id. */
export function attachmentsOf(body: ArmBody): [field: string, id: string][] {
  return Object.entries(body.properties ?? {}).flatMap(([field, value]) => {
    const id = textAt(value, "id");
    return id ? [[field, id] satisfies [string, string]] : [];
  });
}
