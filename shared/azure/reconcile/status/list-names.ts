import { firstFew } from "../../../runtime/first-few.ts";
import { groupNameOf, nameOf } from "../../client/resource-id.ts";

export const MAX_NAMED = 5;

type ResourceNames = Record<"type" | "name" | "resourceGroup" | "id", string>;

/** Names the first few, and counts the rest. */
export function listNames(names: string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Joins the first few messages, and counts the rest. */
export function listFirst(limit: number, messages: string[]): string {
  return firstFew(messages, limit).join("; ");
}

/** The part of an id after its provider, such as `disks/vm-0-os`. */
export function shortId(id: string): string {
  return id.split("/").slice(7).join("/");
}

/** The fields that name a resource in a status or a preview. */
export function namesOf({ type, id }: Pick<ResourceNames, "type" | "id">): ResourceNames {
  return { type, name: nameOf(id), resourceGroup: groupNameOf(id), id };
}
