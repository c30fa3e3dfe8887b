import type { ArmBody } from "../client/arm.ts";
import { listAt } from "./diff/body.ts";
import { RESOURCE_TYPES } from "../types/index.ts";

/** The paths at which a resource of this type lists its children, such as a VNet its subnets. */
export function childListsOf(type: string): string[] {
  return RESOURCE_TYPES.flatMap(({ name, child }) =>
    child?.list && name.startsWith(`${type}/`) ? [child.list] : [],
  );
}

/** The children that a resource's body lists, by lowercased id. Undefined if its type lists none. */
export function listedChildren(
  type: string,
  parent: ArmBody | undefined,
): Map<string, ArmBody> | undefined {
  const lists = childListsOf(type);
  if (lists.length === 0) return undefined;
  return childrenIn(parent, ...lists);
}

export function childrenIn(parent: ArmBody | undefined, ...lists: string[]): Map<string, ArmBody> {
  const children = lists.flatMap((list) => listAt(parent, list));
  return new Map(children.map((child) => [child.id?.toLowerCase() ?? "", child]));
}
