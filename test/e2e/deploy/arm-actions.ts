import type { World } from "../../support/world.ts";

export const GROUPS = "Microsoft.Resources/subscriptions/resourceGroups";
const REFERENCE = /"id":"(\/subscriptions\/[^"]+)"/g;
const IDENTITY = /"(\/subscriptions\/[^"]+\/userAssignedIdentities\/[^"]+)":/g;
/** Azure's read-only notes of what uses a subnet or an address, which an update echoes. */
const BACK_REFERENCE = /\/(\w*ipConfigurations|privateEndpoints)\/[^/]+$/i;

/** Adds to `needed` the actions that Azure would check for each of Slipway's writes. */
export function recordActions(world: World, needed: Set<string>) {
  const handle = world.azure.handle.bind(world.azure);
  world.azure.handle = (request, signal) => {
    const { method, url, body } = request;
    // The portal's requests have no origin.
    if (method !== "GET" && URL.canParse(url)) {
      for (const one of actionsOf(method, new URL(url).pathname, body ?? "")) needed.add(one);
    }
    return handle(request, signal);
  };
}

function typeOf(id: string) {
  const [provider, ...path] = id.split("/providers/")[1]?.split("/") ?? [];
  return provider ? [provider, ...path.filter((_, index) => index % 2 === 0)].join("/") : GROUPS;
}

function rightToReferTo(id: string, writer: string) {
  const type = typeOf(id);
  if (type.endsWith("/applicationSecurityGroups")) return `${type}/joinIpConfiguration/action`;
  if (type.endsWith("/userAssignedIdentities")) return `${type}/assign/action`;
  if (type.endsWith("/availabilitySets")) return `${type}/write`;
  return `${type}/${writer.includes("/virtualNetworkPeerings/") ? "peer" : "join"}/action`;
}

/** The call's own action, and one for each resource in its body. */
function actionsOf(method: string, id: string, body: string) {
  const references = [...body.matchAll(REFERENCE), ...body.matchAll(IDENTITY)]
    .map(([, other]) => other!)
    .filter((other) => !`${other}/`.startsWith(`${id}/`) && !BACK_REFERENCE.test(other));
  return [
    `${typeOf(id)}/${method === "DELETE" ? "delete" : "write"}`,
    ...references.map((other) => rightToReferTo(other, id)),
    ...(body.includes('"osDisk"') ? ["Microsoft.Compute/disks/write"] : []),
  ];
}
