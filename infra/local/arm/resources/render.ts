import type { JsonObject } from "../http.ts";
import type { Group, Resource, Root } from "../state/model.ts";
import type { State } from "../state/state.ts";
import { trackedChildren, typeNamed } from "../types/catalog.ts";
import { childrenOf, listKeyOf, type Surroundings } from "../types/resource-type.ts";

export const GROUP_TYPE = "Microsoft.Resources/resourceGroups";

export function renderGroup({ state, ...group }: Group): JsonObject {
  return { ...group, type: GROUP_TYPE, properties: { provisioningState: state } };
}

type Summary = JsonObject & { id: string };

function renderSummary({ id, name, type, envelope }: Root): Summary {
  return { id, name, type, ...envelope };
}

/** What a top-level resource adds to the list of a group's contents. */
export function renderSummaries(root: Root): Summary[] {
  const { location } = root.envelope;
  const children = trackedChildren(root).map(({ id, name, type, tags }) => ({
    id,
    name: `${root.name}/${name}`,
    type,
    location,
    tags,
  }));
  return [renderSummary(root), ...children];
}

export function renderChild(child: Resource, surroundings: Surroundings): JsonObject {
  const { name, id, type, zones } = child;
  const known = typeNamed(type);
  if (known?.render) return known.render(child, surroundings);
  const derived = known?.derive?.(child, surroundings);
  const properties = { provisioningState: child.state, ...child.properties, ...derived };
  return { name, id, etag: surroundings.root.etag, type, zones, properties };
}

export function renderRoot(surroundings: Surroundings): JsonObject {
  const { root, state } = surroundings;
  const type = typeNamed(root.type);
  if (!type) {
    const properties = { ...root.properties, provisioningState: root.state };
    return { ...renderSummary(root), properties };
  }
  if (type.render) return type.render(root, surroundings);
  // An operation on a child shows on its parent too.
  const childIsBusy = state.running(root.id).some(({ target }) => target !== root.id);
  const properties: JsonObject = {
    provisioningState: childIsBusy ? "Updating" : root.state,
    resourceGuid: root.guid,
    ...root.properties,
    ...type.derive?.(root, surroundings),
  };
  for (const childType of type.children ?? []) {
    const children = childrenOf(root, childType).map((child) => renderChild(child, surroundings));
    properties[listKeyOf(childType)] = children;
  }
  return { ...renderSummary(root), etag: root.etag, properties };
}

export function render(member: Resource, surroundings: Surroundings): JsonObject {
  const isRoot = member.id === surroundings.root.id;
  return isRoot ? renderRoot(surroundings) : renderChild(member, surroundings);
}

/** Every group and top-level resource, and the children that are resources to most people. */
export function renderEverything(state: State, apiVersion: string): JsonObject[] {
  return state.groups().flatMap((group) => [
    renderGroup(group),
    ...state.roots(group.id).flatMap((root) => {
      const shown = root.children.filter(({ type }) =>
        /\/(subnets|virtualNetworkLinks|A|AAAA)$/.test(type),
      );
      return [root, ...shown].map((member) => render(member, { root, state, apiVersion }));
    }),
  ]);
}
