import { gatewayError, methodNotAllowed } from "../../errors.ts";
import { type ArmResponse, reply } from "../../http.ts";
import type { Root } from "../../state/model.ts";
import { groupIdOf, rootIdOf } from "../../state/resource-id.ts";
import type { State } from "../../state/state.ts";
import { childrenOf, type ResourceType } from "../../types/resource-type.ts";
import { type Azure, type Call, requireGroup } from "../call.ts";
import { page } from "../paging.ts";
import { render } from "../render.ts";
import { locate, resourceNotFound } from "../target.ts";
import { serveRecordSet } from "./record-sets.ts";
import { deleteTracked, patchTracked, putTracked } from "./zones-and-links.ts";

const API_VERSIONS = ["2018-09-01", "2020-06-01", "2024-06-01"];

/** Private DNS shares the network provider's namespace, but none of its api-versions. */
export function requireDnsApiVersion({ apiVersion }: Call): void {
  if (API_VERSIONS.includes(apiVersion)) return;
  const message = `Private DNS has no api-version ${apiVersion}. Use ${API_VERSIONS.join(", ")}.`;
  throw gatewayError(400, "NoRegisteredProviderFound", message);
}

function requireZone(state: State, path: string): Root {
  requireGroup(state, groupIdOf(path));
  const zone = state.root(path);
  if (zone) return zone;
  throw gatewayError(404, "ParentResourceNotFound", `There is no zone ${rootIdOf(path)}.`);
}

export function servePrivateDns(azure: Azure, call: Call, type: ResourceType): ArmResponse {
  const { state } = azure;
  const { method, path, apiVersion } = call;
  requireDnsApiVersion(call);
  if (rootIdOf(path) !== path) requireZone(state, path);
  const target = locate(state, path, type.name);
  if (target.isChild && !type.tracked) return serveRecordSet(azure, call, type, target);
  if (method === "PUT") return putTracked(azure, call, type, target);
  if (method === "DELETE") return deleteTracked(azure, call, type, target);

  const { root, existing } = target;
  if (!root || !existing) throw resourceNotFound(target.id);
  if (method === "GET") return reply(200, render(existing, { root, state, apiVersion }));
  if (method === "PATCH") return patchTracked(azure, call, type, target);
  throw methodNotAllowed(method, path);
}

export function listInZone(state: State, call: Call, types: ResourceType[]): ArmResponse {
  requireDnsApiVersion(call);
  const root = requireZone(state, call.path);
  const children = types.flatMap((type) => childrenOf(root, type));
  return page(call, children, (child) =>
    render(child, { root, state, apiVersion: call.apiVersion }),
  );
}
