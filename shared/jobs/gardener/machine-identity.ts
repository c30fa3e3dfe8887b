import type { Arm } from "../../azure/client/arm.ts";
import { groupId } from "../../azure/client/resource-id.ts";
import { Blocked } from "../../engine/blocked.ts";
import { textAt } from "../../azure/reconcile/diff/body.ts";
import type { ProviderConfig } from "./schema.ts";

const TYPE = "Microsoft.ManagedIdentity/userAssignedIdentities";
const API_VERSION = "2023-01-31";

export interface MachineIdentity {
  id: string;
  clientID: string;
  acrAccess: boolean;
}

/** The user-assigned identity that the machines are to have. It is only ever read. */
export async function lookUpIdentity(
  arm: Pick<Arm, "get">,
  subscription: string,
  wanted: ProviderConfig["identity"],
): Promise<MachineIdentity | undefined> {
  if (!wanted) return undefined;
  const { name, resourceGroup, acrAccess = false } = wanted;
  const id = `${groupId(subscription, resourceGroup)}/providers/${TYPE}/${name}`;
  const clientID = textAt(await arm.get({ id, apiVersion: API_VERSION }), "properties.clientId");
  if (clientID) return { id, clientID, acrAccess };
  const message = `identity ${name} does not exist in resource group ${resourceGroup}; create it, or correct spec.providerConfig.identity`;
  throw new Blocked("IdentityNotFound", message, { retries: true });
}
