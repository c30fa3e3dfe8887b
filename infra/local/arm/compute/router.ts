import { ArmError, methodNotAllowed } from "../errors.ts";
import type { ArmResponse } from "../http.ts";
import { type Azure, type Call, requireGroup } from "../resources/call.ts";
import { requireRegion } from "../resources/envelope.ts";
import { serveOpaqueResource } from "../resources/opaque.ts";
import { page } from "../resources/paging.ts";
import { pollOperation } from "../resources/polling.ts";
import { normalizeLocation } from "../resources/regions.ts";
import { renderRoot } from "../resources/render.ts";
import { resourceNotFound } from "../resources/target.ts";
import {
  groupIdOf,
  parseResourceId,
  rootIdOf,
  same,
  subscriptionOf,
} from "../state/resource-id.ts";
import { computeError } from "./errors.ts";
import { listGalleryImages, serveGalleryImage } from "./galleries.ts";
import { readCommunityGallery, readMarketplace } from "./images.ts";
import { isStoredAsSent, isVm, rootsIn, VIRTUAL_MACHINE } from "./model.ts";
import { listUsages } from "./quota.ts";
import { renderStatus } from "./render.ts";
import { serveExtension } from "./serve-extension.ts";
import { serveAvailabilitySet, serveDisk } from "./serve-plain.ts";
import { serveVm, serveVmAction } from "./serve-vm.ts";
import { listSkus } from "./skus.ts";
import type { Policy } from "./throttle.ts";

type Serve = (azure: Azure, call: Call, ...captured: string[]) => ArmResponse;

const COMPUTE =
  /^\/subscriptions\/[^/]+(\/resourceGroups\/[^/]+)?\/providers\/Microsoft\.Compute\/(.+)$/i;

/** The paths of a subscription, all of which can only be read. */
const IN_SUBSCRIPTION: [RegExp, Serve][] = [
  [/^skus$/i, (_, call) => listSkus(call)],
  [/^virtualMachines$/i, listVms],
  [/^locations\/[^/]+\/(?:Disk)?operations\/([^/]+)$/i, poll],
  [
    /^locations\/([^/]+)\/usages$/i,
    ({ state }, { path }, at) => listUsages(state, subscriptionOf(path), region(at)),
  ],
  [
    /^locations\/([^/]+)\/communityGalleries\/([^/]+\/images\/[^/]+(?:\/versions(?:\/[^/]+)?)?)$/i,
    (_, call, at, rest) => readCommunityGallery(call, region(at), rest),
  ],
  [
    /^locations\/([^/]+)\/publishers\/([^/]+)\/artifacttypes\/vmimage\/offers\/([^/]+)\/skus\/([^/]+)\/versions(?:\/([^/]+))?$/i,
    (_, call, at, publisher, offer, sku, version) =>
      readMarketplace(call, region(at), [publisher, offer, sku], version),
  ],
];

const IN_GROUP: [RegExp, Serve][] = [
  [/^virtualMachines$/i, listVms],
  [/^virtualMachines\/[^/]+$/i, onVm(serveVm)],
  [
    /^virtualMachines\/[^/]+\/(?:instanceView|start|restart|powerOff|deallocate|simulateEviction)$/i,
    onVm(serveVmAction),
  ],
  [/^virtualMachines\/[^/]+\/extensions\/[^/]+$/i, onVm(serveExtension)],
  [/^disks\/[^/]+$/i, serveDisk],
  [/^availabilitySets\/[^/]+$/i, serveAvailabilitySet],
  [/^galleries\/[^/]+\/images(?:\/[^/]+\/versions)?$/i, listGalleryImages],
  [
    /^galleries\/[^/]+\/images\/[^/]+(?:\/versions\/[^/]+)?$/i,
    (azure, call) => serveGalleryImage(azure, call, parseResourceId(call.path)!.type),
  ],
];

/** Undefined for a path that is not Compute's, or whose type is stored as sent or listed like any other. */
export function routeCompute(azure: Azure, call: Call): ArmResponse | undefined {
  const [, group, below = ""] = COMPUTE.exec(call.path) ?? [];
  for (const [pattern, serve] of group ? IN_GROUP : IN_SUBSCRIPTION) {
    const match = pattern.exec(below);
    if (!match) continue;
    if ((!group || serve === listVms) && call.method !== "GET")
      throw methodNotAllowed(call.method, call.path);
    const root = azure.state.root(call.path);
    if (!root || !isStoredAsSent(root) || /^galleries/i.test(below))
      return serve(azure, call, ...match.slice(1));
    if (!same(root.id, call.path)) throw resourceNotFound(call.path);
    return serveOpaqueResource(azure, call, root.type);
  }
  return undefined;
}

function region(location: string): string {
  requireRegion(location);
  return normalizeLocation(location);
}

function throttled(
  azure: Azure,
  call: Call,
  policy: Policy,
  vmId: string | undefined,
  serve: () => ArmResponse,
): ArmResponse {
  const { state, computeThrottle } = azure;
  const location =
    vmId && (state.root(vmId)?.envelope.location ?? state.group(groupIdOf(vmId))?.location);
  const left = computeThrottle?.spend(policy, `${subscriptionOf(call.path)} ${location}`, vmId);
  try {
    const response = serve();
    return { ...response, headers: { ...response.headers, ...left } };
  } catch (error) {
    if (error instanceof ArmError)
      throw new ArmError(error.status, error.body, { ...error.headers, ...left });
    throw error;
  }
}

function policyOf({ method, path }: Call): Policy {
  if (method === "GET") return "LowCostGet";
  if (rootIdOf(path) !== path || method === "PATCH") return "UpdateVM";
  return method === "PUT" ? "PutVM" : "DeleteVM";
}

function onVm(serve: Serve): Serve {
  return (azure, call) => {
    // ARM's gateway answers for a VM that does not exist, so Compute does not count the call.
    if (call.method !== "PUT" && !azure.state.root(call.path)) return serve(azure, call);
    return throttled(azure, call, policyOf(call), rootIdOf(call.path), () => serve(azure, call));
  };
}

function poll(azure: Azure, call: Call, id: string): ArmResponse {
  const style = call.url.searchParams.has("monitor") ? "operationResults" : "operations";
  const operation = azure.state.operation(id.toLowerCase());
  const vmId = operation?.targetType.startsWith(VIRTUAL_MACHINE)
    ? rootIdOf(operation.target)
    : undefined;
  return throttled(azure, call, "GetOperation", vmId, () => pollOperation(azure, call, id, style));
}

function listVms(azure: Azure, call: Call): ArmResponse {
  const { state } = azure;
  const { path, url, apiVersion } = call;
  if (url.searchParams.has("$expand")) {
    const message =
      "A list can be expanded only with a filter on a scale set. List the subscription with statusOnly=true.";
    throw computeError(400, "BadRequest", message);
  }
  const inGroup = same(path.split("/")[3], "resourceGroups");
  const roots = inGroup
    ? state.roots(requireGroup(state, groupIdOf(path)).id)
    : rootsIn(state, subscriptionOf(path));
  const statusOnly = !inGroup && same(url.searchParams.get("statusOnly") ?? "", "true");
  const vms = roots.filter(({ type }) => same(type, VIRTUAL_MACHINE));
  return throttled(azure, call, "HighCostGet", undefined, () =>
    page(call, vms, (root) =>
      statusOnly && isVm(root) ? renderStatus(root) : renderRoot({ root, state, apiVersion }),
    ),
  );
}
