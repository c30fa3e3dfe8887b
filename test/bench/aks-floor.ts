import { AKS_DURATIONS } from "../../infra/local/arm/simulator.ts";
import type { AksApiName } from "../../shared/model/cluster-api/aks.ts";
import { SECOND } from "../../shared/runtime/clock.ts";
import { groupId } from "../support/manifests.ts";
import { longestChainOf, type Yardsticks } from "./floor.ts";

const location = "westeurope";
const GROUP = groupId("floor");
const VNET = `${GROUP}/providers/Microsoft.Network/virtualNetworks/floor`;
const addressSpace = { addressPrefixes: ["10.0.0.0/8"] };

const group = { id: GROUP, body: { location }, needs: [] };
const vnet = { id: VNET, body: { location, properties: { addressSpace } }, needs: [GROUP] };
const subnet = {
  id: `${VNET}/subnets/floor`,
  body: { properties: { addressPrefix: "10.240.0.0/16" } },
  needs: [VNET],
};

/** What must exist first, and then the time that AKS takes, with its end seen at once. */
export async function aksChain(api: AksApiName, inlinePoolSeconds = 0): Promise<Yardsticks> {
  const { floor, polled } = await longestChainOf(
    api === "managed" ? [group, vnet, subnet] : [group],
  );
  const cluster = (AKS_DURATIONS.createCluster + inlinePoolSeconds) * SECOND;
  return { floor: floor.duration + cluster, polled: polled.duration + cluster };
}
