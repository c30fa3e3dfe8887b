import { z } from "zod";
import { badRequest } from "../errors.ts";
import type { JsonObject } from "../http.ts";
import { findMember, type Resource, type Root, withChild } from "../state/model.ts";
import { lastSegment } from "../state/resource-id.ts";
import { findClash, listKeyOf, type ResourceType } from "../types/resource-type.ts";
import { parseProperties, requireName } from "../types/schema.ts";
import { acceptEnvelope, acceptZones, parseDefinition, refuseZoneChange } from "./envelope.ts";

/** A top-level resource as a PUT would leave it, and the members that the PUT described. */
export interface Proposal {
  root: Root;
  written: Resource[];
}

const childSchema = z.object({
  name: z.string(),
  zones: z.array(z.string()).optional(),
  properties: z.unknown().optional(),
});
const childrenSchema = z.record(z.string(), z.array(childSchema).optional());

function acceptMember(
  type: ResourceType,
  id: string,
  properties: unknown,
  { envelope, createdWith }: Pick<Root, "envelope" | "createdWith">,
  previous: Resource | undefined,
): Resource {
  // A resource keeps the spelling that it was created with.
  const identity = { id: previous?.id ?? id, name: previous?.name ?? lastSegment(id) };
  requireName(identity.name);
  const accepted = type.accept({
    ...identity,
    properties,
    envelope,
    createdWith,
    previous: previous?.properties,
  });
  return { ...identity, type: type.name, state: "Updating", properties: accepted };
}

function acceptChild(
  type: ResourceType,
  definition: z.infer<typeof childSchema>,
  parent: Pick<Root, "id" | "envelope" | "createdWith">,
  previousRoot: Root | undefined,
): Resource {
  if (definition.name.includes("/")) {
    throw badRequest("InvalidResourceName", `The name '${definition.name}' contains a slash.`);
  }
  const id = `${parent.id}/${lastSegment(type.name)}/${definition.name}`;
  const previous = findMember(previousRoot, id);
  const zones = acceptZones(id, type, parent.envelope, definition.zones);
  if (previous) refuseZoneChange(id, zones, previous.zones);
  return { ...acceptMember(type, id, definition.properties, parent, previous), zones };
}

export function proposeRoot(
  type: ResourceType,
  id: string,
  body: JsonObject,
  apiVersion: string,
  previous: Root | undefined,
): Proposal {
  const definition = parseDefinition(body);
  const envelope = acceptEnvelope(id, type, definition, previous);
  const createdWith = previous ? previous.createdWith : apiVersion;
  const member = acceptMember(type, id, definition.properties, { envelope, createdWith }, previous);
  const { etag = "", guid = "" } = previous ?? {};
  const root: Root = { ...member, envelope, etag, guid, createdWith, children: [] };
  const written: Resource[] = [root];

  for (const childType of type.children ?? []) {
    const key = listKeyOf(childType);
    const properties = { [key]: definition.properties?.[key] };
    const listed = parseProperties(childrenSchema, { id, properties })[key];
    if (!listed && childType.keptWhenOmitted?.(apiVersion)) {
      const kept = previous?.children.filter((child) => child.type === childType.name);
      root.children.push(...(kept ?? []));
    }
    const children = (listed ?? []).map((child) => acceptChild(childType, child, root, previous));
    root.children.push(...children);
    written.push(...children);
  }

  const clash = findClash(root.children, (child) => child.id);
  if (clash) throw badRequest("DuplicateResourceName", `${clash[0].id} is listed twice.`);
  return { root, written };
}

export function proposeChild(
  type: ResourceType,
  name: string,
  body: JsonObject,
  parent: Root,
): Proposal {
  const { properties, zones } = parseDefinition(body);
  const child = acceptChild(type, { name, properties, zones }, parent, parent);
  return { root: withChild(parent, child), written: [child] };
}
