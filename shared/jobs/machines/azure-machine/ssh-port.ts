import type { Arm } from "../../../azure/client/arm.ts";
import { sameName } from "../../../azure/network/names.ts";
import { listAt } from "../../../azure/reconcile/diff/body.ts";
import { entryOf } from "../../../azure/reconcile/ledger/ledger.ts";
import { holderOf } from "../../../azure/reconcile/ownership/claims.ts";
import type { AzureContext } from "../../../azure/reconcile/scope.ts";
import { frontendPortOf } from "../../../azure/types/inbound-nat-rule.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import { Blocked } from "../../../engine/blocked.ts";
import type { MachineCheckpoint } from "./checkpoint.ts";
import { idOf, type MachineInput } from "./plan/input.ts";
import { natRuleIdOf, SSH_PORT, sshLoadBalancerOf } from "./plan/network.ts";

const PORTS = [SSH_PORT, ...Array.from({ length: 19 }, (_, index) => 2201 + index)];

/**
 * The frontend port of a control plane's NAT rule: the first that the load balancer does not use and
 * that no other machine has claimed. The claim lapses when the AzureMachine has gone.
 */
export async function claimSshPort(
  context: AzureContext<MachineCheckpoint>,
  arm: Arm,
  input: MachineInput,
): Promise<number | undefined> {
  const { checkpoint, services } = context;
  const lb = sshLoadBalancerOf(input);
  if (!lb) return undefined;
  if (entryOf(checkpoint.ledger, natRuleIdOf(input, lb))?.made) return checkpoint.sshPort;

  const id = idOf(input, loadBalancer, lb.name);
  const actual = await arm.get({ id, apiVersion: loadBalancer.apiVersion });
  const rules = ["inboundNatRules", "loadBalancingRules"].flatMap((list) =>
    listAt(actual?.properties, list),
  );
  const used = new Set(rules.filter(({ name }) => !sameName(name, input.name)).map(frontendPortOf));
  // An earlier choice comes first, so that the machine holds one claim and not two.
  for (const port of [checkpoint.sshPort ?? [], PORTS].flat().filter((each) => !used.has(each))) {
    const claim = { id: `${id}/frontendPorts/${port}`, holder: holderOf(context), parts: [] };
    if ((await services.claims.acquire(claim)).granted) return port;
  }
  const message = `load balancer ${lb.name} has none of the ports 22 and 2201-2219 free for SSH; delete a NAT rule that no machine uses`;
  throw new Blocked("NoFreePort", message, { retries: true });
}
