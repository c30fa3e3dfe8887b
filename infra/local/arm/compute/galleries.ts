import { z } from "zod";
import { methodNotAllowed } from "../errors.ts";
import { type ArmResponse, type JsonObject, reply } from "../http.ts";
import { type Azure, type Call, jsonBody } from "../resources/call.ts";
import { parseDefinition, requireLocation } from "../resources/envelope.ts";
import { page } from "../resources/paging.ts";
import { normalizeLocation } from "../resources/regions.ts";
import { locate, resourceNotFound } from "../resources/target.ts";
import { type Resource, withChild, withoutChild } from "../state/model.ts";
import { lastSegment, same } from "../state/resource-id.ts";
import { parseBody } from "./errors.ts";

const publishing = z.object({
  publishingProfile: z
    .object({ targetRegions: z.array(z.object({ name: z.string() })).default([]) })
    .optional(),
});

function render({ id, name, type, properties: { regions, ...properties } }: Resource): JsonObject {
  const [location] = regions as string[];
  return {
    id,
    name,
    type,
    location,
    properties: { ...properties, provisioningState: "Succeeded" },
  };
}

/** The image definitions and versions of a user's gallery. Each is complete at once. */
export function serveGalleryImage({ state }: Azure, call: Call, type: string): ArmResponse {
  const { path, method } = call;
  const { root, existing } = locate(state, path, type);
  const parentId = path.split("/").slice(0, -2).join("/");
  if (!root || !state.find(parentId)) throw resourceNotFound(parentId);
  if (method === "GET") {
    if (!existing) throw resourceNotFound(path);
    return reply(200, render(existing));
  }
  if (method === "DELETE") {
    state.record({ kind: "root", root: withoutChild(root, path) });
    return reply(existing ? 200 : 204);
  }
  if (method !== "PUT") throw methodNotAllowed(method, path);
  const definition = parseDefinition(jsonBody(call));
  const targets =
    parseBody(publishing, definition.properties).publishingProfile?.targetRegions ?? [];
  const regions = [
    requireLocation(definition),
    ...targets.map(({ name }) => normalizeLocation(name)),
  ];
  const properties = { ...definition.properties, regions };
  const child: Resource = {
    id: path,
    name: lastSegment(path),
    type,
    state: "Succeeded",
    properties,
  };
  state.record({ kind: "root", root: withChild(root, child) });
  return reply(existing ? 200 : 201, render(child));
}

export function listGalleryImages({ state }: Azure, call: Call): ArmResponse {
  const parentId = call.path.slice(0, call.path.lastIndexOf("/"));
  if (!state.find(parentId)) throw resourceNotFound(parentId);
  const children = state.root(parentId)!.children;
  return page(
    call,
    children.filter(({ id, name }) => same(id, `${call.path}/${name}`)),
    render,
  );
}
