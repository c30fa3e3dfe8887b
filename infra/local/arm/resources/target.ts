import { type ArmError, gatewayError, notFound } from "../errors.ts";
import { findMember, type Group, type Resource, type Root } from "../state/model.ts";
import { groupIdOf, lastSegment, rootIdOf } from "../state/resource-id.ts";
import type { State } from "../state/state.ts";
import { requireGroup } from "./call.ts";

/** What a request's path leads to. Its group exists, and so does its parent if it has one. */
export interface Target {
  id: string;
  name: string;
  group: Group;
  isChild: boolean;
  root: Root | undefined;
  existing: Resource | undefined;
}

export function resourceNotFound(id: string): ArmError {
  return gatewayError(404, "ResourceNotFound", `There is no resource ${id}.`);
}

export function locate(state: State, path: string, typeName: string): Target {
  const group = requireGroup(state, groupIdOf(path));
  const root = state.root(path);
  const name = lastSegment(path);
  const isChild = rootIdOf(path) !== path;
  if (isChild && !root) throw resourceNotFound(rootIdOf(path));
  const existing = findMember(root, path);
  const collection = isChild
    ? `${root?.id}/${lastSegment(typeName)}`
    : `${group.id}/providers/${typeName}`;
  return { id: existing?.id ?? `${collection}/${name}`, name, group, isChild, root, existing };
}

/** The gateway knows the top-level resources, and only the provider knows their children. */
export function requireExisting({ id, root, existing }: Target): {
  root: Root;
  existing: Resource;
} {
  if (!root) throw resourceNotFound(id);
  if (!existing) throw notFound(id);
  return { root, existing };
}
