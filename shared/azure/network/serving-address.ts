import type { Arm, ArmBody } from "../client/arm.ts";
import { sameId } from "../client/resource-id.ts";
import { textAt } from "../reconcile/diff/body.ts";
import { frontendOfRule } from "../types/load-balancer.ts";
import { publicIp } from "../types/public-ip.ts";
import type { Facts } from "../types/resource-type.ts";

/**
 * The address that a load balancer serves a rule on. An adopted load balancer keeps its frontend,
 * whatever the plan names. Undefined for a planned public IP, whose ledger entry has the address.
 */
export async function servingAddress(
  arm: Pick<Arm, "get">,
  actual: ArmBody,
  { rule, prerequisites }: { rule: string; prerequisites: string[] },
): Promise<Facts | undefined> {
  const frontend = frontendOfRule(actual, rule);
  if (!frontend) return undefined;
  const id = textAt(frontend, "properties.publicIPAddress.id");
  if (!id) return { address: textAt(frontend, "properties.privateIPAddress") };
  if (prerequisites.some((planned) => sameId(planned, id))) return undefined;
  const address = await arm.get({ id, apiVersion: publicIp.apiVersion });
  return address && publicIp.facts?.(address);
}
