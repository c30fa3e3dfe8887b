import { nameProblem, sameName } from "../../../azure/network/names.ts";
import type { Problem } from "../../../model/problem.ts";
import type { DefaultedSpec } from "../schema.ts";
import { itemsOf, repeats, VNET } from "./located.ts";

export function* peeringProblems({ networkSpec }: DefaultedSpec): Iterable<Problem> {
  const { vnet, apiServerLB, privateDNSZone } = networkSpec;
  const hasZone = apiServerLB?.type === "Internal" && privateDNSZone !== "None";
  const peerings = itemsOf(vnet.peerings, [...VNET, "peerings"]);

  // A peering is named after the two VNets alone, so the same name in another group collides too.
  for (const [, { value, path }] of repeats(peerings, ({ remoteVnetName }) => remoteVnetName)) {
    const message = `a VNet named "${value.remoteVnetName}" is already peered; remove one entry`;
    yield { path: [...path, "remoteVnetName"], message };
  }

  for (const { value, path } of peerings) {
    const { remoteVnetName, resourceGroup } = value;
    const at = [...path, "remoteVnetName"];
    if (sameName(remoteVnetName, vnet.name) && sameName(resourceGroup, vnet.resourceGroup)) {
      yield { path: at, message: "is the cluster's own VNet; name another, or set resourceGroup" };
    } else if (sameName(remoteVnetName, vnet.name) && hasZone) {
      const clash = `their private DNS links would both be "${vnet.name}-link"`;
      yield {
        path: at,
        message: `is also the name of the cluster's VNet, so ${clash}; rename one`,
      };
    }
    const bothValid = !nameProblem("VNet", vnet.name) && !nameProblem("VNet", remoteVnetName);
    const message = nameProblem("peering", `${vnet.name}-To-${remoteVnetName}`);
    if (bothValid && message) yield { path: at, message };
  }

  const withGateways = peerings.filter(
    ({ value }) => value.forwardPeeringProperties?.useRemoteGateways,
  );
  for (const { path } of withGateways.slice(1)) {
    yield {
      path: [...path, "forwardPeeringProperties", "useRemoteGateways"],
      message: "a VNet can use the gateways of one peer only; set it on one peering",
    };
  }
}
